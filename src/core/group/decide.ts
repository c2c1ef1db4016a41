import { type Decision, decide, type Ruling, verdictOf } from '../decide.ts';
import type { Evidence } from '../evidence/evidence.ts';
import { observed } from '../evidence/part.ts';
import { pathsMatching } from '../policy/conditions.ts';
import type { Policy } from '../policy/policy.ts';
import { type Outcome, passed, type Result, retryingAt, unknown, unseen, mostSevereFirst } from '../result.ts';
import { listOf, shortSha } from '../text/phrases.ts';
import { earliest } from '../time.ts';
import { combinedResults } from './combined.ts';
import { cumulativeFiles, type Group, type Member } from './group.ts';

export interface GroupDecision extends Ruling {
  /** Each pull request at its own head. */
  readonly changes: readonly Decision[];
}

export const GROUP_CODES = {
  'group-unmatched': 'No entry of the merge queue has this commit.',
  'group-head-moved': 'A pull request is no longer at the head that was enqueued.',
  'group-diff-unexplained': 'The combined commit changes a path that none of its pull requests lists.',
};

/** Decides a pull request that is in a queue. A forge rechecks conflicts whenever the base moves, and its queue drops them. */
export function decideQueued(policy: Policy, evidence: Evidence): Decision {
  const isComputing = evidence.mergeability.observed && evidence.mergeability.value === 'computing';
  const mergeability = isComputing ? observed('clean' as const) : evidence.mergeability;
  // The queue tests it with the base's tip.
  return decide(policy, { ...evidence, mergeability, behind: observed(0) }, evidence.readAt);
}

export function decideGroup(group: Group): GroupDecision {
  const { head, members } = group;
  const judged = members.map((member) => ({ member, decision: decideQueued(member.policy, member.evidence) }));
  const results = mostSevereFirst([
    ...judged.flatMap(({ member, decision }) => memberResults(member, decision)),
    ...combinedResults(group),
    { id: 'group', ...accountFor(group) },
  ]);
  const retryAt = earliest(results.map((result) => result.retryAt));
  return { verdict: verdictOf(results), head, retryAt, results, changes: judged.map(({ decision }) => decision) };
}

function memberResults({ enqueuedHead }: Member, { verdict, change, results, retryAt }: Decision): Result[] {
  const id = `#${change.number}`;
  if (change.head !== enqueuedHead) {
    const message = `${id} was enqueued at ${shortSha(enqueuedHead)}, but is now at ${shortSha(change.head)}.`;
    return [{ id, ...unknown('group-head-moved', message, 'Enqueue it again once its new head is allowed.') }];
  }
  if (verdict === 'allow')
    return [{ id, ...retryingAt(passed(`Every rule still passes on ${shortSha(change.head)}.`), retryAt) }];
  return results
    .filter(({ status }) => status !== 'passed' && status !== 'skipped')
    .map((result) => ({ ...result, id: `${id} ${result.id}`, message: `${id}: ${result.message}` }));
}

/** A rename on the base can carry an edit into a path for which no rule has judged it. */
function accountFor(group: Group): Outcome {
  const { head, members, paths } = group;
  if (members.length === 0) {
    const next = 'Check the commit and the base branch. The queue may have dropped or rebuilt the group.';
    return unknown('group-unmatched', `${shortSha(head)} is not a commit of the merge queue.`, next);
  }
  if (!paths.observed) return unseen("the group's diff", paths);
  for (const { files, change } of members.map(({ evidence }) => evidence))
    if (!files.observed) return unseen(`the files of #${change.number}`, files);
  const listed = new Set(pathsMatching(cumulativeFiles(group), () => true));
  const unlisted = paths.value.filter((path) => !listed.has(path));
  return unlisted.length === 0
    ? passed(`${shortSha(head)} changes only what its pull requests list.`)
    : unknown(
        'group-diff-unexplained',
        `${shortSha(head)} changes ${listOf(unlisted)}, which none of its pull requests lists.`,
        'Update the branches from the base, and enqueue them again.',
      );
}
