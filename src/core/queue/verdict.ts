// What CI has said of a combined commit, judged as a merge group is.
import type { Check } from '../evidence/evidence.ts';
import { observed } from '../evidence/part.ts';
import type { Sha } from '../evidence/sha.ts';
import { decideGroup } from '../group/decide.ts';
import type { Member } from '../group/group.ts';
import type { Policy } from '../policy/policy.ts';
import { pending } from '../result.ts';
import { checks as checksRule } from '../rules/checks/index.ts';
import { latestRuns } from '../rules/checks/latest-runs.ts';
import { isCi, meets } from '../rules/checks/triggers.ts';
import type { Run } from './plan.ts';

/** Anyone can open a pull request at a queue's commit, and a run for that tests its merge with another base. */
const PULL_REQUEST_EVENT = /^pull_request|^merge_request_event$|^external_pull_request_event$/;

const UNTESTED = pending('checks-absent', 'No check of CI has succeeded on it.', 'Wait for CI.');

export interface RunVerdict {
  readonly state: Run['state'];
  /** Why it is not green, with a link to the failed run where CI gives one. */
  readonly reason: string;
  readonly link?: string;
}

export interface RunFacts {
  readonly commit: Sha;
  readonly members: readonly Pick<Member, 'policy' | 'evidence'>[];
  readonly checks: readonly Check[];
  /** Every path that differs between the base and the commit. */
  readonly paths: readonly string[];
  readonly isOverdue: boolean;
}

/** Each pull request's own verdict is left out: it is judged for its place in line, and again for its merge. */
export function judgeRun({ commit, members, checks: all, paths, isOverdue }: RunFacts): RunVerdict {
  const checks = all.filter(({ event }) => !PULL_REQUEST_EVENT.test(event ?? ''));
  const { results } = decideGroup({
    head: commit,
    paths: observed(paths),
    members: members.map(({ policy, evidence }, place) => ({
      policy,
      evidence,
      enqueuedHead: evidence.change.head,
      commit,
      checks: observed(place === members.length - 1 ? checks : []),
    })),
  });
  const isTested = members.some(({ policy }) => latestRuns(checks).some(({ check }) => provesTest(check, policy)));
  const unmet =
    results.find(({ id, status }) => id.startsWith('group') && status !== 'passed') ?? (isTested ? null : UNTESTED);
  if (!unmet) return { state: 'green', reason: '' };
  if (unmet.status === 'failed' || unmet.code === 'group-diff-unexplained') {
    const link = latestRuns(checks).find(({ check }) => check.state === 'failure' && !check.own && check.url)?.check
      .url;
    return { state: 'red', link, reason: link ? `${unmet.message} See ${link}` : unmet.message };
  }
  // What could not be read has not failed, however long ago it began.
  return isOverdue && unmet.status === 'pending'
    ? { state: 'red', reason: `CI did not finish within the queue's timeout. ${unmet.message}` }
    : { state: 'running', reason: unmet.message };
}

/** Whatever the rules ask, CI must have run. A check with no time is an answer about the pull request, not this commit. */
function provesTest(check: Check, { needs, agents }: Policy): boolean {
  if (check.state !== 'success' || check.own || !(check.startedAt ?? check.completedAt)) return false;
  const required = needs.usesOf(checksRule).flatMap((options) => options.require);
  return isCi(check, agents) || required.some((selector) => meets(check, selector));
}
