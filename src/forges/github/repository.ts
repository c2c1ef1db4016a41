import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { ForgeError } from '../http/error.ts';
import { isAbsent } from './answer.ts';
import { at, type GitHubApi, repositoryVariables, take } from './api.ts';
import { fetchAllNodes, fetchFirstPage, type FetchPage, pageOf } from './lists.ts';
import { Oid } from './pull.ts';
import { FILE_ENTRY, repositoryQuery } from './queries.ts';
import { repositoryField } from './selecting.ts';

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
  const field = repositoryField(
    repositoryVariables(repo),
    `object(oid: ${JSON.stringify(sha)}) { oid ... on Commit { file(path: ${JSON.stringify(path)}) ${FILE_ENTRY} } }`,
  );
  const commit = at(await api.reuse(field, () => api.select(field)), 'object');
  if (commit === null) throw new ForgeError(`${repo} has no commit ${sha}.`, 'Check the commit.');
  take(Sha, at(commit, 'oid'));
  return fileTextOf(at(commit, 'file'), path);
}

export async function defaultTip(api: GitHubApi, repo: string): Promise<Sha> {
  const data = await api.query(repositoryQuery('', 'defaultBranchRef { target { oid } }'), repositoryVariables(repo));
  return take(Oid, at(data, 'repository', 'defaultBranchRef', 'target')).oid;
}

/** In a query of its own: a token that lacks the scope for teams is refused the whole query. */
export async function fetchTeamMembers(api: GitHubApi, team: string): Promise<string[]> {
  const fetchPage: FetchPage = async (page, attempt) => {
    const query = `query($owner: String!, $name: String!) {
      organization(login: $owner) { team(slug: $name) { members(${page}) ${pageOf('login')} } } }`;
    const data = await api.reuse(`${team} ${page}`, () =>
      api.query(query, repositoryVariables(team.slice(1)), attempt),
    );
    return at(data, 'organization', 'team', 'members');
  };
  const firstPage = await fetchFirstPage(fetchPage);
  if (firstPage === null)
    throw new ForgeError(
      'There is no such team, or the token cannot see it.',
      "Check the name, and the token's access to the organisation's members.",
    );
  return (await fetchAllNodes('members', z.object({ login: z.string() }), firstPage, fetchPage)).map(
    ({ login }) => login,
  );
}

const OpenPull = z.object({ number: z.int(), headRepository: z.object({ nameWithOwner: z.string() }).nullable() });

export async function findChanges(api: GitHubApi, headRepo: string, branch: string): Promise<number[]> {
  const fetchPage: FetchPage = async (page, attempt) => {
    const fields = `pullRequests(${page}, states: OPEN, headRefName: $branch) ${pageOf('number headRepository { nameWithOwner }')}`;
    const data = await api.query(repositoryQuery('$branch: String!', fields), { ...api.repository, branch }, attempt);
    return at(data, 'repository', 'pullRequests');
  };
  const pulls = await fetchAllNodes('pull requests', OpenPull, await fetchFirstPage(fetchPage), fetchPage);
  return pulls
    .filter(({ headRepository }) => headRepository?.nameWithOwner.toLowerCase() === headRepo.toLowerCase())
    .map(({ number }) => number);
}
