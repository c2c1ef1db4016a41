// What CI has said of a combined commit, judged as a merge group is.
import type { Check } from '../evidence/evidence.ts';
import { observed } from '../evidence/part.ts';
import type { Sha } from '../evidence/sha.ts';
import { decideGroup } from '../group/decide.ts';
import type { Member } from '../group/group.ts';
import { latestRuns } from '../rules/checks/latest-runs.ts';
import type { Run } from './plan.ts';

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
export function judgeRun({ commit, members, checks, paths, isOverdue }: RunFacts): RunVerdict {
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
  const unmet = results.find(({ id, status }) => id.startsWith('group') && status !== 'passed');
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
