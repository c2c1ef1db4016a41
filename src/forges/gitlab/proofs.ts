// Facts that let a merge request through, and so must be proven. Each costs requests that a usual verdict does not
// need.
import { isDeepStrictEqual } from 'node:util';
import type { ChangedFile } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import type { GitLabApi } from './api.ts';
import { compare, fetchBlobIds, unshownChanges } from './comparison.ts';
import { type StoredDiff, withoutLineNumbers } from './diffs.ts';
import { contains } from './repository.ts';

/** Git's ids of an empty file, under SHA-1 and SHA-256. */
const EMPTY = new Set<string | undefined>([
  'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391',
  '473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813',
]);

/** Git counts no lines in what it takes to be binary. A count of none is true only where the content is as it was. */
export async function withProvenCounts(
  api: GitLabApi,
  { base_commit_sha: base, head_commit_sha: head }: StoredDiff,
  files: readonly ChangedFile[],
): Promise<readonly ChangedFile[]> {
  const uncounted = new Set(files.filter(({ additions, deletions }) => additions + deletions === 0));
  if (!base) return files;
  const oldPathOf = ({ path, previousPath }: ChangedFile): string => previousPath ?? path;
  const [before, after] = await Promise.all([
    fetchBlobIds(api, base, [...uncounted].filter(({ status }) => status !== 'added').map(oldPathOf)),
    fetchBlobIds(
      api,
      head,
      [...uncounted].filter(({ status }) => status !== 'deleted').map(({ path }) => path),
    ),
  ]);
  function isProven(file: ChangedFile): boolean {
    const [was, is] = [before.get(oldPathOf(file)), after.get(file.path)];
    if (file.status === 'added') return EMPTY.has(is);
    return file.status === 'deleted' ? EMPTY.has(was) : was !== undefined && was === is;
  }
  return files.map((file) => (uncounted.has(file) && isProven(file) ? { ...file, noLinesChanged: true } : file));
}

/** Whether the commit merged in part of the base, and left the merge request's patch as it was. */
export async function isCleanBaseMerge(api: GitLabApi, stored: StoredDiff, merge: Sha): Promise<boolean> {
  const { base_commit_sha: base, commits } = stored;
  const [first, second, ...more] = commits.find(({ id }) => id === merge)?.parent_ids ?? [];
  if (!base || !first || !second || more.length > 0) return false;
  const [isOfBase, before, after] = await Promise.all([
    contains(api, base, second),
    compare(api, base, first),
    compare(api, base, merge),
  ]);
  if (!isOfBase || !isDeepStrictEqual(withoutLineNumbers(before), withoutLineNumbers(after))) return false;
  return (await unshownChanges(api, after, first, merge)).length === 0;
}
