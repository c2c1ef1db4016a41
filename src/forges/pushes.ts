// Who pushed each commit. Anyone can type an address into a commit, but the forge knows who pushed it.
import type { Change, Commit } from '../core/evidence/evidence.ts';
import type { Needs } from '../core/policy/needs.ts';
import { observe } from './collecting.ts';

/** One move of the pull request's branch. `before` is null for a new branch. */
export interface Push {
  readonly by: string | null;
  readonly before: string | null;
  readonly after: string | null;
}

/**
 * Names the account that first pushed each commit, in a gate editor's pull request: nothing else asks. Both lists are
 * oldest first. A commit whose push is not on record, or cannot be read, stays without one.
 */
export async function withPushers(
  commits: readonly Commit[],
  { author, head }: Change,
  needs: Needs,
  fetchPushes: () => Promise<readonly Push[]>,
): Promise<readonly Commit[]> {
  if (!needs.gateFiles.editors.includes(author.login.toLowerCase())) return commits;
  // In any other order, a push would be credited with commits that came after it.
  if (commits.at(-1)?.sha !== head) return commits;
  const pushes = await observe(fetchPushes);
  if (!pushes.observed) return commits;
  const places = new Map<string | null, number>(commits.map(({ sha }, place) => [sha, place]));
  const placeOf = (sha: string | null): number => places.get(sha) ?? -1;
  return commits.map((commit, place) => {
    const by = pushes.value.find(({ before, after }) => placeOf(before) < place && place <= placeOf(after))?.by;
    return by ? { ...commit, pushedBy: by } : commit;
  });
}
