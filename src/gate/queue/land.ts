// Landing a green run: one ordinary merge after another, each followed by a look at the base's tree.
import { retry } from '../../system/retry.ts';
import { mergeChange } from '../merge/index.ts';
import type { MergeResult } from '../merge/merger.ts';
import type { Commit } from './clone.ts';
import type { Base, QueueContext } from './line.ts';
import type { BranchRun } from './runs.ts';

/** After each merge a forge checks every other pull request for conflicts, and meanwhile takes no merge. */
const BUSY_CODES = new Set(['mergeability-pending', 'merge-busy']);
const BUSY_PAUSES_MS = [1000, 2000, 3000, 5000, 5000, 5000];
/** A forge can answer a merge before git shows it. */
const TIP_PAUSES_MS = [250, 1000, 3000];
/** The run is as good as before, and the next advance goes on with it. */
const PASSING_CODES = new Set([...BUSY_CODES, 'merge-in-progress', 'merge-unclear', 'evidence-unobserved']);

export type LandingResult =
  /** Something has changed, so the next step can be planned. */
  | { readonly ending: 'moved-on' | 'paused' }
  | { readonly ending: 'wrong-tree'; readonly tip: Commit; readonly result: MergeResult };

export async function landRun(queue: QueueContext, base: Base, run: BranchRun): Promise<LandingResult> {
  const { merger, clone, pulls, publish } = queue;
  let { tip } = base;
  for (const { pull, commit: expected } of run.steps) {
    const { head } = pull.judgement.decision;
    const tested = { head, baseTip: tip.sha, commit: run.commit.sha, tree: run.commit.tree };
    const result = await retry(() => mergeChange(merger, pull.number, { publish, tested }), {
      pauses: BUSY_PAUSES_MS,
      until: ({ outcome }) => !BUSY_CODES.has(outcome.code) || outcome.retryAt !== undefined,
    });
    if (result.action !== 'merged') return stoppedBy(queue, result);
    pulls.finish(result);

    const before = tip;
    tip = await retry(async () => (await fetchTip(queue, base.name)) ?? before, {
      pauses: TIP_PAUSES_MS,
      until: ({ sha }) => sha !== before.sha,
    });
    if (!(await clone.passedThrough(expected.tree, before.sha, tip))) return { ending: 'wrong-tree', tip, result };
    // Someone has added to the base since.
    if (tip.tree !== expected.tree) break;
  }
  return { ending: 'moved-on' };
}

async function stoppedBy({ pulls }: QueueContext, result: MergeResult): Promise<LandingResult> {
  const { outcome, decision } = result;
  if (outcome.code === 'queue-outdated') await pulls.refresh(decision.change.number);
  else pulls.finish(result);
  return { ending: PASSING_CODES.has(outcome.code) ? 'paused' : 'moved-on' };
}

async function fetchTip({ remote, clone }: QueueContext, base: string): Promise<Commit | null> {
  const tip = (await remote.tips([base])).get(base);
  if (!tip) return null;
  await remote.fetch([tip]);
  return clone.read(tip);
}
