import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { ForgeError } from '../http/error.ts';
import { isAbsent } from './answer.ts';
import { allNodes, at, type GitHubApi, pageOf, repositoryVariables, take, NEXT_PAGE } from './api.ts';
import { Oid } from './pull.ts';
import { FILE_ENTRY, repositoryQuery } from './queries.ts';

const Entry = z.object({
  object: z
    .object({ text: z.string().nullish(), isBinary: z.boolean().nullish(), isTruncated: z.boolean().optional() })
    .nullable(),
});

/** The text of a FILE_ENTRY. Null only where GitHub says that there is no such file. */
export function fileTextOf(entry: unknown, path: string): string | null {
  if (isAbsent(entry)) return null;
  const blob = take(Entry, entry).object;
  if (typeof blob?.text === 'string' && !blob.isBinary && !blob.isTruncated) return blob.text;
  throw new ForgeError(
    `GitHub does not give ${path} as whole text: it is too large, not UTF-8, or not a file.`,
    'Save it as a smaller UTF-8 file.',
  );
}

export async function readFile(api: GitHubApi, repo: string, path: string, sha: Sha): Promise<string | null> {
  const query = repositoryQuery(
    '$sha: GitObjectID!, $path: String!',
    `object(oid: $sha) { oid ... on Commit { file(path: $path) ${FILE_ENTRY} } }`,
  );
  const commit = at(await api.query(query, { ...repositoryVariables(repo), sha, path }), 'repository', 'object');
  if (commit === null) throw new ForgeError(`${repo} has no commit ${sha}.`, 'Check the commit.');
  take(Sha, at(commit, 'oid'));
  return fileTextOf(at(commit, 'file'), path);
}

export async function defaultTip(api: GitHubApi, repo: string): Promise<Sha> {
  const data = await api.query(repositoryQuery('', 'defaultBranchRef { target { oid } }'), repositoryVariables(repo));
  return take(Oid, at(data, 'repository', 'defaultBranchRef', 'target')).oid;
}

export async function teamMembers(api: GitHubApi, team: string): Promise<string[]> {
  const { owner, name } = repositoryVariables(team.slice(1));
  const query = `query($owner: String!, $name: String!, $after: String) {
    organization(login: $owner) { team(slug: $name) { members(${NEXT_PAGE}) ${pageOf('login')} } } }`;
  const readPage = async (after?: string): Promise<unknown> =>
    at(await api.query(query, { owner, name, after }), 'organization', 'team', 'members');
  const firstPage = await readPage();
  if (firstPage === null)
    throw new ForgeError(
      'There is no such team, or the token cannot see it.',
      "Check the name, and the token's access to the organisation's members.",
    );
  return (await allNodes('members', z.object({ login: z.string() }), firstPage, readPage)).map(({ login }) => login);
}

const OpenPull = z.object({ number: z.int(), headRepository: z.object({ nameWithOwner: z.string() }).nullable() });

export async function findChanges(api: GitHubApi, headRepo: string, branch: string): Promise<number[]> {
  const fields = `pullRequests(${NEXT_PAGE}, states: OPEN, headRefName: $branch) ${pageOf('number headRepository { nameWithOwner }')}`;
  const query = repositoryQuery('$branch: String!, $after: String', fields);
  const readPage = async (after?: string): Promise<unknown> =>
    at(await api.query(query, { ...api.repository, branch, after }), 'repository', 'pullRequests');
  const pulls = await allNodes('pull requests', OpenPull, await readPage(), readPage);
  return pulls
    .filter(({ headRepository }) => headRepository?.nameWithOwner.toLowerCase() === headRepo.toLowerCase())
    .map(({ number }) => number);
}
