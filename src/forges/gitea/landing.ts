// Gitea gives a pull request's diff and a commit's, but none between two commits.
import { addsUpTo, haveSameEffect } from '../../core/audit/effect.ts';
import { type GiteaApi, readDiff } from './api.ts';

/**
 * Whether the `landed` commits make the same diff as `judged`, the diff of the pull request's `own` commits. Both lists
 * are newest first.
 */
export async function hasLandedAs(
  api: GiteaApi,
  judged: string,
  landed: readonly string[],
  own: () => Promise<readonly { readonly sha: string; readonly merge: boolean }[]>,
): Promise<boolean> {
  const fetchDiffs = (commits: readonly string[]): Promise<string[]> =>
    Promise.all(commits.map((sha) => readDiff(api, `git/commits/${sha}`)));
  const copies = await fetchDiffs(landed);
  if (copies.length === 1) return haveSameEffect(judged, copies.join(''));
  if (addsUpTo(copies, judged)) return true;
  // The base has changed one of the files, so each copy must match its original. What a merge resolved has no copy.
  const commits = await own();
  if (commits.length !== copies.length || commits.some(({ merge }) => merge)) return false;
  // The copies are listed newest first, and the pull request's own commits oldest first.
  const originals = await fetchDiffs(commits.map(({ sha }) => sha).toReversed());
  return originals.every((original, index) => haveSameEffect(original, copies[index] ?? ''));
}
