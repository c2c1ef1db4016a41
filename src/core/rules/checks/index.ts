import * as z from 'zod';
import type { Change, Check, History } from '../../evidence/evidence.ts';
import { oneOrMany } from '../../policy/values.ts';
import { allOf, failed, type Outcome, passed, pending, retryingAt } from '../../result.ts';
import { isReviewerApp } from '../../reviewers/index.ts';
import { countOf, listOf, shortSha } from '../../text/phrases.ts';
import { nearestWord } from '../../text/suggest.ts';
import { Duration, formatDuration, instantOf, isAfter, latest } from '../../time.ts';
import { type Context, defineRule } from '../rule.ts';
import { checkDecoys } from './decoys.ts';
import { type LatestRun, latestRuns } from './latest-runs.ts';
import { forgeSelectors, GATE_STATUS, Selector } from './selector.ts';

const Options = z.strictObject({
  require: oneOrMany(Selector, 0)
    .default([])
    .describe('Checks that must succeed: names, or `{ name, app, workflow }`. `*` matches any text.'),
  ignore: oneOrMany(Selector, 0)
    .default([])
    .describe('Checks that may be red or running. A required check is never ignored.'),
  'include-optional': z
    .boolean()
    .default(false)
    .describe('Also count the checks that their pipeline allows to fail, such as `allow_failure` jobs on GitLab.'),
  'max-reruns': z
    .int()
    .nonnegative()
    .optional()
    .describe('How often a check may fail on this head before it succeeds.'),
  deadline: Duration.optional().describe('How long after the head arrives a missing check fails, such as `30m`.'),
});
export type ChecksOptions = z.infer<typeof Options>;

export const checks = defineRule({
  kind: 'checks',
  summary:
    'Every check in `require`, and every check that the forge requires, succeeded on the head; no other check is red or running; and at least one succeeded.',
  options: Options,
  codes: {
    'check-failed': 'A check is red: it failed, was cancelled, timed out or could not start.',
    'check-skipped': 'A required check was skipped or ended neutral.',
    'check-running': 'A check is queued or running.',
    'check-missing': 'A required check has not reported on the head.',
    'check-stale': 'A check succeeded before the base changed, so it tested another merge.',
    'check-overdue': 'A check is still missing after the `deadline`.',
    'check-reruns': 'A check succeeded only after more failures than `max-reruns`.',
    'checks-absent': 'No check has succeeded on the head.',
  },
  needs: ['checks', 'requiredChecks', 'history'],
  assess(options, { checks, requiredChecks, history }, context) {
    const required = [...options.require, ...forgeSelectors(requiredChecks, checks)];
    const isRequired = (check: Check): boolean => required.some((selector) => selector.selects(check));
    const isExcused = (check: Check): boolean =>
      (check.optional === true && !options['include-optional']) ||
      options.ignore.some((selector) => selector.selects(check));
    const runs = latestRuns(checks.filter((check) => !check.own)).filter(
      ({ check }) => !isExcused(check) || isRequired(check),
    );

    const awaited = (outcome: Outcome): Outcome => withDeadline(outcome, options.deadline, history, context);
    const problems = [
      ...stateProblems(runs, required, history, context.change),
      ...rerunProblems(runs, options['max-reruns']),
      ...missingProblems(runs, required, context.change).map(awaited),
    ];
    if (problems.length > 0) return allOf(problems);

    // A review bot's check turns green whatever it found, and anything that poses as the gate tests nothing either.
    const isEvidence = (check: Check): boolean => !isReviewerApp(check.app) && check.name !== GATE_STATUS;
    const successes = runs.filter(
      ({ check }) =>
        check.state === 'success' && (isEvidence(check) || options.require.some(({ selects }) => selects(check))),
    );
    const head = shortSha(context.change.head);
    if (successes.length === 0)
      return awaited(pending('checks-absent', `No check has succeeded on ${head}.`, 'Wait for CI, or start it.'));
    const retried = successes.filter((run) => failuresBefore(run) > 0).map(({ check }) => check.name);
    return passed(
      `${countOf(successes.length, 'check')} succeeded on ${head}${retried.length > 0 ? `; ${listOf(retried)} after a retry` : ''}.`,
    );
  },
  decoys: (options, facts) => checkDecoys(options.require, facts),
});

function describe(checks: readonly Check[]): string {
  return listOf(
    checks.map(({ name, workflow, job, app, detail }) => `${name} (${workflow && !job ? workflow : app}: ${detail})`),
    10,
  );
}

function stateProblems(
  runs: readonly LatestRun[],
  required: readonly Selector[],
  history: History,
  change: Change,
): Outcome[] {
  const red: Check[] = [];
  const unproven: Check[] = [];
  const running: Check[] = [];
  const stale: Check[] = [];
  for (const run of runs) {
    const { check } = run;
    if (check.state === 'failure') red.push(check);
    else if (check.state === 'running') running.push(check);
    else if (check.state === 'success') {
      if (predatesBase(run, history)) stale.push(check);
    } else if (required.some((selector) => !selector.wholeWorkflow && selector.selects(check))) unproven.push(check);
  }
  const head = shortSha(change.head);
  return [
    red.length > 0 &&
      failed('check-failed', `Red on ${head}: ${describe(red)}.`, 'Fix the cause and push, or rerun the check.'),
    unproven.length > 0 &&
      failed(
        'check-skipped',
        `Required, but proved nothing on ${head}: ${describe(unproven)}.`,
        'Find out why it did not run, and run it.',
      ),
    running.length > 0 && pending('check-running', `Not finished on ${head}: ${describe(running)}.`, 'Wait for CI.'),
    stale.length > 0 &&
      pending(
        'check-stale',
        `Ran before the base changed to ${change.base}: ${describe(stale)}.`,
        'Start CI afresh: push a commit, or close and reopen the change.',
      ),
  ].filter((problem) => problem !== false);
}

/** A run for a push tests the head alone. Any other may have tested its merge with the old base. */
export function predatesBase({ check, announced = check }: LatestRun, { baseChangedAt }: History): boolean {
  if (baseChangedAt === null || check.event === 'push' || isReviewerApp(check.app)) return false;
  const at = announced.triggeredAt ?? announced.startedAt;
  return at === null || !isAfter(at, baseChangedAt);
}

function failuresBefore({ earlier }: LatestRun): number {
  return earlier.filter((run) => run.state === 'failure').length;
}

function rerunProblems(runs: readonly LatestRun[], limit: number | undefined): Outcome[] {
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

function missingProblems(runs: readonly LatestRun[], required: readonly Selector[], change: Change): Outcome[] {
  const hasRun = ({ selects, wholeWorkflow }: Selector): boolean =>
    runs.some(
      ({ check }) => selects(check) && !(wholeWorkflow && (check.state === 'skipped' || check.state === 'neutral')),
    );
  const missing = new Map(
    required.filter((selector) => !hasRun(selector)).map((selector) => [selector.label, selector]),
  );
  return [...missing.values()].map(({ label, name }) => {
    const nearest =
      name &&
      nearestWord(
        name,
        runs.map(({ check }) => check.name),
      );
    const lookalike = runs.find(({ check }) => check.name === nearest)?.check;
    const hint = lookalike ? ` The nearest is ${describe([lookalike])}, which does not match.` : '';
    return pending(
      'check-missing',
      `The required check ${label} has not reported on ${shortSha(change.head)}.${hint}`,
      'Wait for it. If it never starts, check its name and its trigger.',
    );
  });
}

function withDeadline(
  waiting: Outcome,
  deadline: number | undefined,
  history: History,
  { change, now }: Context,
): Outcome {
  if (deadline === undefined) return waiting;
  const since = latest([history.headArrivedAt, history.baseChangedAt]) ?? change.openedAt;
  const due = instantOf(Date.parse(since) + deadline);
  return isAfter(due, now)
    ? retryingAt(waiting, due)
    : failed(
        'check-overdue',
        `${waiting.message} The deadline of ${formatDuration(deadline)} has passed.`,
        "Check the name, the workflow's triggers and path filters, and whether its run awaits approval.",
      );
}
