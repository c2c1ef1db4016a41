// What is wrong with the runs that count, whether or not anything requires them.
import type { Change, Check, History } from '../../evidence/evidence.ts';
import { failed, type Outcome, pending } from '../../result.ts';
import { isReviewerApp } from '../../reviewers/index.ts';
import { countOf, listOf, shortSha } from '../../text/phrases.ts';
import { isAfter } from '../../time.ts';
import type { StartDeadline } from './deadline.ts';
import type { LatestRun } from './latest-runs.ts';

export const APPROVE_THE_RUN = 'Approve the run: a maintainer must, before it starts.';

export function describe(checks: readonly Check[]): string {
  return listOf(
    checks.map(({ name, workflow, job, app, detail }) => `${name} (${workflow && !job ? workflow : app}: ${detail})`),
    10,
  );
}

export function stateProblems(
  runs: readonly LatestRun[],
  all: readonly Check[],
  history: History,
  change: Change,
  deadline: StartDeadline,
): Outcome[] {
  const checks = runs.map(({ check }) => check);
  const red = checks.filter(({ state }) => state === 'failure');
  const unfinished = checks.filter(({ state }) => state === 'running');
  const unapproved = unfinished.filter(({ awaitingApproval }) => awaitingApproval);
  const hasNoJobs = (whole: Check): boolean =>
    whole.wholeSuite === true && !all.some((check) => check !== whole && check.suite === whole.suite);
  const unstarted = unfinished.filter((check) => !check.awaitingApproval && hasNoJobs(check));
  const running = unfinished.filter((check) => !check.awaitingApproval && !unstarted.includes(check));
  const stale = runs.filter((run) => run.check.state === 'success' && predatesBase(run, history));
  const head = shortSha(change.head);
  return [
    red.length > 0 && failed('check-failed', `Red on ${head}: ${describe(red)}.`, nextAfterRed(red)),
    unapproved.length > 0 &&
      pending('check-running', `Awaits approval on ${head}: ${describe(unapproved)}.`, APPROVE_THE_RUN),
    running.length > 0 && pending('check-running', `Not finished on ${head}: ${describe(running)}.`, 'Wait for CI.'),
    ...unstarted.map((check) =>
      deadline(
        pending(
          'check-running',
          `No job has started on ${head}: ${describe([check])}.`,
          'Wait for CI. If it never starts, push a commit to start it afresh.',
        ),
        check.triggeredAt,
      ),
    ),
    stale.length > 0 &&
      pending(
        'check-stale',
        `Ran before the base changed to ${change.base}: ${describe(stale.map(({ check }) => check))}.`,
        'Push a commit to start CI afresh. A rerun would test the old base again.',
      ),
  ].filter((problem) => problem !== false);
}

function nextAfterRed(red: readonly Check[]): string {
  if (red.every(({ cancelled }) => cancelled)) return 'Rerun what was cancelled, or push a commit.';
  return red.some(({ workflow, suite }) => workflow === null && suite === null)
    ? 'Fix the cause and push, or rerun the check. Only the account that posted a status can replace it.'
    : 'Fix the cause and push, or rerun the job in the run where it failed.';
}

/** A run for a push tests the head alone. Any other may have tested its merge with the old base. */
export function predatesBase({ check, announced = check }: LatestRun, { baseChangedAt }: History): boolean {
  if (baseChangedAt === null || check.event === 'push' || isReviewerApp(check.app)) return false;
  const at = announced.triggeredAt ?? announced.startedAt;
  return at === null || !isAfter(at, baseChangedAt);
}

export function failuresBefore({ earlier }: LatestRun): number {
  return earlier.filter((run) => run.state === 'failure' && !run.cancelled).length;
}

export function rerunProblems(runs: readonly LatestRun[], limit: number | undefined): Outcome[] {
  if (limit === undefined) return [];
  return runs
    .filter((run) => run.check.state === 'success' && failuresBefore(run) > limit)
    .map((run) =>
      failed(
        'check-reruns',
        `${run.check.name} succeeded only after ${countOf(failuresBefore(run), 'failure')}; the limit is ${limit}.`,
        'Fix what makes it flaky, and push.',
      ),
    );
}

/** For a head on which nothing is wrong, but that CI has not tested. */
export function absenceOf(runs: readonly LatestRun[], head: string): Outcome {
  const others = runs.map(({ check }) => check).filter(({ state }) => state === 'success');
  return others.length === 0
    ? pending('checks-absent', `No check has succeeded on ${head}.`, 'Wait for CI, or push a commit to start it.')
    : pending(
        'checks-absent',
        `No CI check has succeeded on ${head}. Not counted as CI: ${describe(others)}.`,
        'Wait for CI, or push a commit to start it. If one of those is your CI, name it in "require".',
      );
}
