import * as z from 'zod';
import type { ChangedFile, Commit, SpecialFile } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { expectCount, type Modes, specialFilesOf } from '../collecting.ts';
import { unusableAnswer } from '../http/error.ts';
import { at, PAGE, take } from './api.ts';
import type { Pull } from './pull.ts';
import { repositoryQuery } from './queries.ts';

const MAX_FILES = 3000;
const FOLDERS_PER_QUERY = 50;

const lineCounts = { additions: z.int(), deletions: z.int() };
const FirstPage = z.object({ nodes: z.array(z.object({ path: z.string(), changeType: z.string(), ...lineCounts })) });
const RestFiles = z.array(
  z.object({ filename: z.string(), previous_filename: z.string().optional(), status: z.string(), ...lineCounts }),
);

const STATUSES: Readonly<Record<string, ChangedFile['status']>> = {
  added: 'added',
  deleted: 'deleted',
  removed: 'deleted',
  renamed: 'renamed',
  copied: 'copied',
};

function hasOtherSide({ status }: ChangedFile): boolean {
  return status === 'renamed' || status === 'copied';
}

export async function filesOf(pull: Pull): Promise<ChangedFile[]> {
  const total = take(z.int(), pull.field('changedFiles'));
  if (total > MAX_FILES) throw unusableAnswer(`The change has ${total} files, and GitHub lists at most ${MAX_FILES}`);
  const firstPage = take(FirstPage, pull.field('files')).nodes.map(
    ({ path, changeType, additions, deletions }): ChangedFile => ({
      path,
      previousPath: null,
      status: STATUSES[changeType.toLowerCase()] ?? 'modified',
      additions,
      deletions,
    }),
  );
  // Only REST gives a rename's old path, and its pages can be read side by side.
  const files = total > PAGE || firstPage.some(hasOtherSide) ? await restFiles(pull, total) : firstPage;
  expectCount('changed files', new Set(files.map(({ path, status }) => `${status} ${path}`)).size, total);
  return files;
}

async function restFiles(pull: Pull, total: number): Promise<ChangedFile[]> {
  const { api, change } = pull;
  const pages = Array.from({ length: Math.ceil(total / PAGE) }, (_unused, index) =>
    api.http.get(`${api.repoPath}/pulls/${change.number}/files?per_page=${PAGE}&page=${index + 1}`, RestFiles),
  );
  const files = (await Promise.all(pages)).flat().map(
    ({ filename, previous_filename, status, additions, deletions }): ChangedFile => ({
      path: filename,
      previousPath: previous_filename ?? null,
      status: STATUSES[status] ?? 'modified',
      additions,
      deletions,
    }),
  );
  if (files.some((file) => hasOtherSide(file) && file.previousPath === null))
    throw unusableAnswer('GitHub did not give the old path of a renamed file');
  // This list names no commit, so the head must be seen to have stayed.
  await pull.reread('');
  return files;
}

const Folder = z.object({ entries: z.array(z.object({ name: z.string(), mode: z.int() })).optional() }).nullable();

export async function fileKindsOf(pull: Pull, files: readonly ChangedFile[]): Promise<SpecialFile[]> {
  const paths = files.flatMap(({ path, previousPath }) => [path, previousPath ?? path]);
  const folders = [...new Set(paths.map((path) => path.slice(0, path.lastIndexOf('/') + 1)))];
  const commits = { base: take(Sha, pull.field('baseRefOid')), head: pull.change.head };
  const modes = { base: new Map<string, number>(), head: new Map<string, number>() } satisfies Record<string, Modes>;
  const listings = folders.flatMap((folder) => (['base', 'head'] as const).map((side) => ({ folder, side })));
  for (let start = 0; start < listings.length; start += FOLDERS_PER_QUERY) {
    const batch = listings.slice(start, start + FOLDERS_PER_QUERY);
    const query = repositoryQuery(
      batch.map((_listing, index) => `$f${index}: String!`).join(', '),
      batch
        .map((_listing, index) => `f${index}: object(expression: $f${index}) { ... on Tree { entries { name mode } } }`)
        .join('\n'),
    );
    const expressions = batch.map(
      ({ folder, side }, index) => [`f${index}`, `${commits[side]}:${folder.slice(0, -1)}`] as const,
    );
    const data = await pull.api.query(query, { ...pull.api.repository, ...Object.fromEntries(expressions) });
    batch.forEach(({ folder, side }, index) => {
      for (const { name, mode } of take(Folder, at(data, 'repository', `f${index}`))?.entries ?? [])
        modes[side].set(folder + name, mode);
    });
  }
  return specialFilesOf(files, modes.base, modes.head);
}

const User = z.object({ login: z.string() }).nullable();
const CommitNode = z.object({
  commit: z.object({
    oid: Sha,
    message: z.string(),
    parents: z.object({ totalCount: z.int() }),
    author: z.object({ email: z.string().nullish(), user: User }).nullable(),
    committer: z.object({ user: User }).nullable(),
    authors: z.object({ totalCount: z.int(), nodes: z.array(z.object({ user: User })).nullable() }),
    signature: z.object({ isValid: z.boolean(), wasSignedByGitHub: z.boolean(), signer: User }).nullable(),
  }),
});

export async function commitsOf(pull: Pull): Promise<Commit[]> {
  const commits = (await pull.nodes('commits', CommitNode)).map(({ commit }): Commit => {
    const { oid, message, parents, author, committer, authors, signature } = commit;
    const people = authors.nodes ?? [];
    expectCount(`authors of ${oid}`, people.length, authors.totalCount);
    const authorLogin = author?.user?.login ?? null;
    const signer = signature?.wasSignedByGitHub ? authorLogin : (signature?.signer?.login ?? null);
    return {
      sha: oid,
      message,
      author: authorLogin,
      authorEmail: author?.email ?? '',
      writers: [...new Set([author, committer, ...people].flatMap((person) => person?.user?.login ?? []))],
      signedBy: signature?.isValid ? signer : null,
      merge: parents.totalCount > 1,
    };
  });
  if (commits.length > 0 && !commits.some(({ sha }) => sha === pull.change.head))
    throw unusableAnswer('The list of commits lacks the head; GitHub lists at most 250');
  return commits;
}
