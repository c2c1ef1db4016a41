// How a pull request stands with its base, and which updates brought it there.
import * as z from 'zod';
import type { Commit, RequiredCheck } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { type Instant, latest } from '../../core/time.ts';
import { observe } from '../collecting.ts';
import type { Prospect } from '../forge.ts';
import { unusableAnswer } from '../http/error.ts';
import { backThroughMerges, type StepBack } from '../updates.ts';
import { at, take } from './api.ts';
import { fetchParents, isCleanBaseMerge } from './commits.ts';
import { fetchFirstSighting } from './patches.ts';
import type { Pull } from './pull.ts';
import { gateStatusOn } from './statuses.ts';
import { fetchPushes, fetchPushTime, type Timeline } from './timeline.ts';

export function stepBackOf(
  pull: Pull,
  commits: () => Promise<readonly Commit[]>,
  timeline: () => Promise<Timeline>,
): StepBack {
  /** GitHub re-points old reviews at a new head, so a head that nothing dates proves nothing. */
  async function arrivalOf(head: Sha): Promise<Instant | null> {
    const push = await observe(() => fetchPushTime({ ...pull, change: { ...pull.change, head } }));
    const seenAt = push.observed ? push.value : await fetchFirstSighting(pull, head);
    if (!seenAt) throw unusableAnswer(`GitHub does not say when ${head} was pushed`);
    const forcePushes = (await timeline()).filter(({ __typename }) => __typename === 'HeadRefForcePushedEvent');
    return latest([seenAt, ...forcePushes.map(({ createdAt }) => createdAt)]);
  }
  return backThroughMerges(pull.change, {
    commits,
    arrivalOf,
    pushes: () => fetchPushes(pull),
    isClean: (merge) => isCleanBaseMerge(pull, merge),
    firstParent: async ({ sha }) => (await fetchParents(pull)).get(sha)?.[0],
  });
}

export function baseTipOf(pull: Pull): Sha {
  return take(Sha, pull.field('baseRef', 'target', 'oid'));
}

export async function fetchBehind(pull: Pull): Promise<number> {
  const path = `${pull.api.repoPath}/compare/${pull.change.head}...${baseTipOf(pull)}?per_page=1`;
  return (await pull.api.http.get(path, z.object({ ahead_by: z.int() }))).ahead_by;
}

const Rules = z.array(z.object({ type: z.string() })).nullish();

export async function fetchProspect(
  pull: Pull,
  requiredChecks: () => Promise<readonly RequiredCheck[]>,
): Promise<Prospect> {
  const tip = baseTipOf(pull);
  const status = pull.field('mergeStateStatus');
  const hasQueue = take(Rules, pull.field('baseRef', 'rules', 'nodes'))?.some(({ type }) => type === 'MERGE_QUEUE');
  const isQueued = hasQueue && at(await pull.reread('mergeQueueEntry { position }'), 'mergeQueueEntry') !== null;
  // A base that requires the gate's status is blocked until that is green.
  const awaitsGate = async (): Promise<boolean> =>
    gateStatusOn(await pull.headCommit())?.state !== 'success' &&
    (await requiredChecks()).some(({ name }) => name === GATE_STATUS);
  const isBlocked = status === 'BLOCKED' && !(await awaitsGate());
  return {
    isBehind: ![...(await fetchParents(pull)).values()].flat().includes(tip),
    obstacle: hasQueue ? null : isBlocked ? 'protection' : status === 'BEHIND' ? 'behind' : null,
    queue: isQueued ? 'joined' : hasQueue ? 'open' : null,
  };
}
