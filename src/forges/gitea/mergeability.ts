// Gitea says "not mergeable" alike for a draft, a conflict and a check in progress.
import type { Facts } from '../../core/evidence/evidence.ts';
import { retry } from '../../system/retry.ts';
import { observe } from '../collecting.ts';
import { unusableAnswer } from '../http/error.ts';
import type { GiteaApi } from './api.ts';
import { Pull } from './pull.ts';
import { fetchForkPoint, type Trees } from './trees.ts';

const RECHECK_PAUSES_MS = [250, 500, 1000];

export async function readMergeability(api: GiteaApi, trees: Trees, first: Pull): Promise<Facts['mergeability']> {
  if (first.mergeable) return 'clean';
  if (first.draft || first.state !== 'open') return 'conflict-or-computing';
  const pull = await retry(() => readAgain(api, first), {
    pauses: RECHECK_PAUSES_MS,
    until: ({ mergeable }) => mergeable,
  });
  if (pull.mergeable) return 'clean';
  const cause = await observe(() => findCause(api, trees, pull));
  return cause.observed ? cause.value : 'conflict-or-computing';
}

async function readAgain({ http, repoPath }: GiteaApi, first: Pull): Promise<Pull> {
  const pull = await http.get(`${repoPath}/pulls/${first.number}`, Pull);
  if (pull.head.sha !== first.head.sha || pull.base.label !== first.base.label)
    throw unusableAnswer('The head or the base moved while the pull request was being read');
  return pull;
}

async function findCause(api: GiteaApi, trees: Trees, { head, base }: Pull): Promise<Facts['mergeability']> {
  // Not `merge_base`, which is stale until the check ends.
  const forkPoint = await fetchForkPoint(api, base.sha, head.sha);
  if (forkPoint === base.sha) return 'computing';
  const { hasConflictingLines } = await import('./three-way.ts');
  const isProven = forkPoint !== null && (await hasConflictingLines(api, trees, [head.sha, forkPoint, base.sha]));
  return isProven ? 'conflict' : 'conflict-or-computing';
}
