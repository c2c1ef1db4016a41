import * as z from 'zod';
import type { Check } from '../../evidence/evidence.ts';
import { oneOrMany } from '../../policy/values.ts';
import { allOf, type Outcome, passed } from '../../result.ts';
import { countOf, listOf, shortSha } from '../../text/phrases.ts';
import { Duration } from '../../time.ts';
import { assess, defineRule } from '../rule.ts';
import { deadlineOf } from './deadline.ts';
import { checkDecoys } from './decoys.ts';
import { latestRuns } from './latest-runs.ts';
import { absenceOf, failuresBefore, rerunProblems, stateProblems } from './problems.ts';
import { missingProblems, skipProblems } from './required.ts';
import { forgeSelectors, Selector } from './selector.ts';
import { isCi, meets } from './triggers.ts';

const Options = z.strictObject({
  require: oneOrMany(Selector, 0)
    .default([])
    .describe(
      'Checks that must succeed: names, or `{ name, app, workflow, event, allow-skip }`. `*` matches any text.',
    ),
  ignore: oneOrMany(Selector, 0)
    .default([])
    .describe('Checks that may be red or running. A required check is never ignored.'),
  'include-optional': z
    .boolean()
    .default(false)
    .describe('Also wait for the manual jobs that their GitLab pipeline does not wait for.'),
  'max-reruns': z
    .int()
    .nonnegative()
    .optional()
    .describe('How often a check may fail on this head before it succeeds.'),
  deadline: Duration.optional().describe('How long CI may take to start before a missing check fails, such as `30m`.'),
});
export type ChecksOptions = z.infer<typeof Options>;

export const checks = defineRule({
  kind: 'checks',
  summary:
    'Every check in `require`, and every check that the forge requires, succeeded on the head; no other check is red or running; and at least one CI check succeeded.',
  options: Options,
  codes: {
    'check-failed': 'A check is red: it failed, was cancelled, timed out or could not start.',
    'check-skipped': 'A required check was skipped or ended neutral.',
    'check-running': 'A check is queued or running, or its run awaits approval.',
    'check-missing': 'A required check has not reported on the head.',
    'check-stale': 'A check succeeded before the base changed, so it tested another merge.',
    'check-overdue': 'A check is still missing, or its run has not started, after the `deadline`.',
    'check-reruns': 'A check succeeded only after more failures than `max-reruns`.',
    'checks-absent': 'No CI check has succeeded on the head.',
  },
  needs: ['checks', 'requiredChecks', 'history'],
  onCombinedCommit: (options) => ({
    // A queue keeps its own deadline.
    assess: (_own, combined): Outcome =>
      assess({ rule: checks, options: { ...options, deadline: undefined } }, combined),
    requiresChecks: true,
    coversCombinedDiff: true,
  }),
  assess(options, { checks, requiredChecks, history }, context) {
    const required = [...options.require, ...forgeSelectors(requiredChecks, checks, context.change.base)];
    const isExcused = (check: Check): boolean =>
      (check.optional === true && !options['include-optional']) ||
      options.ignore.some((selector) => selector.selects(check));
    const others = checks.filter((check) => !check.own);
    const runs = latestRuns(others, { required, isExcused });
    const deadline = deadlineOf(options.deadline, history, context);

    const problems = [
      ...stateProblems(runs, others, history, context.change, deadline),
      ...skipProblems(runs, required, others, context.change),
      ...rerunProblems(runs, options['max-reruns']),
      ...missingProblems(runs, required, others, context.change, deadline),
    ];
    if (problems.length > 0) return allOf(problems);

    const successes = runs.filter(
      ({ check }) =>
        check.state === 'success' &&
        (isCi(check, context.agents) || options.require.some((selector) => meets(check, selector))),
    );
    const head = shortSha(context.change.head);
    if (successes.length === 0) return deadline(absenceOf(runs, head));
    const retried = successes.filter((run) => failuresBefore(run) > 0).map(({ check }) => check.name);
    return passed(
      `${countOf(successes.length, 'check')} succeeded on ${head}${retried.length > 0 ? `; ${listOf(retried)} after a retry` : ''}.`,
    );
  },
  decoys: (options, facts) => checkDecoys(options.require, facts),
});
