import * as z from 'zod';
import type { ChangedFile, SpecialFile } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { expectCount, type Modes, observe, specialFilesOf } from '../collecting.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { fetchByNumber, type NumberedPage, wholeList } from '../paging.ts';
import { take } from './api.ts';
import { fetchMergeBase } from './contents.ts';
import { PAGE } from './lists.ts';
import { fetchObjects } from './objects.ts';
import type { Pull } from './pull.ts';

const MAX_FILES = 3000;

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

export async function fetchFiles(pull: Pull): Promise<ChangedFile[]> {
  const total = take(z.int(), pull.field('changedFiles'));
  if (total > MAX_FILES) {
    const message = `The pull request has ${total} files, and GitHub lists at most ${MAX_FILES}.`;
    throw new ForgeError(message, 'Split the pull request.', { kind: 'too-large' });
  }
  // The list can be null, and the count then says what is missing.
  const firstPage = (take(FirstPage.nullable(), pull.field('files'))?.nodes ?? []).map(
    ({ path, changeType, additions, deletions }): ChangedFile => ({
      path,
      previousPath: null,
      status: STATUSES[changeType.toLowerCase()] ?? 'modified',
      additions,
      deletions,
    }),
  );
  // Only REST gives a rename's old path, and its pages can be read concurrently.
  const files =
    firstPage.length < total || firstPage.some(hasOtherSide) ? await fetchRestFiles(pull, total) : firstPage;
  expectCount('changed files', new Set(files.map(({ path, status }) => `${status} ${path}`)).size, total);
  return files;
}

async function fetchRestFiles(pull: Pull, total: number): Promise<ChangedFile[]> {
  const { api, change } = pull;
  const lastPage = Math.ceil(total / PAGE);
  const fetchPage = async (page: number): Promise<NumberedPage<z.infer<typeof RestFiles>[number]>> => ({
    items: await api.http.get(`${api.repoPath}/pulls/${change.number}/files?per_page=${PAGE}&page=${page}`, RestFiles),
    lastPage,
    total,
  });
  const files = wholeList(
    'changed files',
    await fetchByNumber('changed files', fetchPage, { knownPages: lastPage }),
  ).map(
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

const Folder = z.object({ entries: z.array(z.object({ name: z.string(), mode: z.int() })).optional() });

export async function fetchFileKinds(pull: Pull, files: readonly ChangedFile[]): Promise<SpecialFile[]> {
  const paths = files.flatMap(({ path, previousPath }) => [path, previousPath ?? path]);
  const folders = [...new Set(paths.map((path) => path.slice(0, path.lastIndexOf('/') + 1)))];
  const commits = { base: take(Sha, pull.field('baseRefOid')), head: pull.change.head };
  const modes = { base: new Map<string, number>(), head: new Map<string, number>() } satisfies Record<string, Modes>;
  const listings = folders.flatMap((folder) => (['base', 'head'] as const).map((side) => ({ folder, side })));
  const nameOf = ({ folder, side }: (typeof listings)[number]): string => `${commits[side]}:${folder.slice(0, -1)}`;
  const trees = await fetchObjects(pull.api, listings.map(nameOf), '... on Tree { entries { name mode } }', Folder);
  for (const listing of listings)
    for (const { name, mode } of trees.get(nameOf(listing))?.entries ?? [])
      modes[listing.side].set(listing.folder + name, mode);
  return specialFilesOf(files, modes.base, modes.head);
}

const GitObject = z.object({ oid: Sha, byteSize: z.int().optional() });

/**
 * Marks the files that truly change no line: those with the same bytes on both sides, and empty ones that come or go.
 * GitHub also counts none for a binary or very large file. A proof that cannot be read marks nothing.
 */
export async function withEmptyDiffs(pull: Pull, files: readonly ChangedFile[]): Promise<readonly ChangedFile[]> {
  const uncounted = files.filter(({ additions, deletions }) => additions + deletions === 0);
  if (uncounted.length === 0) return files;
  const proven = await observe(() => findEmptyDiffs(pull, uncounted));
  return files.map((file) => (proven.observed && proven.value.has(file) ? { ...file, noLinesChanged: true } : file));
}

async function findEmptyDiffs(pull: Pull, files: readonly ChangedFile[]): Promise<Set<ChangedFile>> {
  const isNew = ({ status }: ChangedFile): boolean => status === 'added' || status === 'copied';
  const start = files.every(isNew) ? null : await fetchMergeBase(pull);
  const sidesOf = (file: ChangedFile): string[] => [
    ...(isNew(file) ? [] : [`${start}:${file.previousPath ?? file.path}`]),
    ...(file.status === 'deleted' ? [] : [`${pull.change.head}:${file.path}`]),
  ];
  const blobs = await fetchObjects(pull.api, files.flatMap(sidesOf), 'oid ... on Blob { byteSize }', GitObject);
  return new Set(
    files.filter((file) => {
      const sides = sidesOf(file).map((side) => blobs.get(side));
      const [one, other] = sides;
      return one?.byteSize !== undefined && (sides.length === 1 ? one.byteSize === 0 : one.oid === other?.oid);
    }),
  );
}
