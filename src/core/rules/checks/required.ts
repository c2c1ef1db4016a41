// What keeps a required check from being met: it was skipped, or it is missing.
import type { Change, Check } from '../../evidence/evidence.ts';
import { failed, type Outcome, pending } from '../../result.ts';
import { shortSha } from '../../text/phrases.ts';
import { nearestWord } from '../../text/suggest.ts';
import type { StartDeadline } from './deadline.ts';
import { type LatestRun, latestRuns } from './latest-runs.ts';
import { APPROVE_THE_RUN, describe } from './problems.ts';
import { isSameSource } from './run-order.ts';
import type { Selector } from './selector.ts';
import { meets } from './triggers.ts';

function provesNothing({ state }: Check): boolean {
  return state === 'skipped' || state === 'neutral';
}

/** `all` holds the ignored checks too, as a job is also skipped when an ignored one that it needs has failed. */
export function skipProblems(
  runs: readonly LatestRun[],
  required: readonly Selector[],
  all: readonly Check[],
  change: Change,
): Outcome[] {
  const unproven: Check[] = [];
  const unsettled: Check[] = [];
  for (const check of runs.map((run) => run.check).filter(provesNothing)) {
    const demands = required.filter((selector) => !selector.wholeWorkflow && meets(check, selector));
    if (demands.length === 0) continue;
    const itsRun = all.filter((other) => other.suite === check.suite && isSameSource(other, check));
    const states = new Set(latestRuns(itsRun).map((run) => run.check.state));
    const maySkip = check.state === 'skipped' && !states.has('failure') && demands.every((each) => each.acceptsSkip);
    if (maySkip && states.has('running')) unsettled.push(check);
    else if (!maySkip || !(states.has('success') || demands.every((each) => each.acceptsSkip === 'always')))
      unproven.push(check);
  }
  const head = shortSha(change.head);
  return [
    unproven.length > 0 &&
      failed(
        'check-skipped',
        `Required, but skipped or neutral on ${head}: ${describe(unproven)}.`,
        'Fix what kept it from running, such as a job that it needs or its condition, and run it again.',
      ),
    unsettled.length > 0 &&
      pending(
        'check-running',
        `Skipped in a run that is not finished on ${head}: ${describe(unsettled)}.`,
        'Wait for CI.',
      ),
  ].filter((problem) => problem !== false);
}

export function missingProblems(
  runs: readonly LatestRun[],
  required: readonly Selector[],
  all: readonly Check[],
  change: Change,
  deadline: StartDeadline,
): Outcome[] {
  const checks = runs.map(({ check }) => check);
  const hasRun = (selector: Selector): boolean =>
    checks.some((check) => meets(check, selector) && !(selector.wholeWorkflow && provesNothing(check)));
  const missing = new Map(required.filter((each) => !hasRun(each)).map((selector) => [selector.label, selector]));
  return [...missing.values()].map((selector) => {
    const message = `The required check ${selector.label} has not reported on ${shortSha(change.head)}.`;
    // The deadline is for CI that will never start. This run will start once a person approves it.
    if (checks.some(({ awaitingApproval }) => awaitingApproval))
      return pending('check-missing', message, APPROVE_THE_RUN);
    const { hint, next } = whyMissing(selector, checks, all);
    return deadline(pending('check-missing', message + hint, next));
  });
}

function whyMissing(
  { name, selects, pinnedApp }: Selector,
  checks: readonly Check[],
  all: readonly Check[],
): { hint: string; next: string } {
  const onDemand = checks.find((check) => selects(check) && check.state === 'success');
  if (onDemand)
    return {
      hint: ` It passed only in a ${onDemand.event} run, which does not count.`,
      next: 'Push a commit, so that it runs for the pull request.',
    };
  if (pinnedApp && checks.some((check) => check.appUnknown && check.name.toLowerCase() === name?.toLowerCase()))
    return {
      hint: ' A check with that name has reported, but its source cannot be verified, as the forge will not name its app.',
      next: 'Make the app public, or require the check without pinning its app.',
    };
  const names = checks.map((check) => check.name);
  const nearest = name && nearestWord(name, names);
  const lookalike = checks.find((check) => check.name === nearest);
  const orApprove = all.some(({ awaitingApproval }) => awaitingApproval) ? ', or approve its run' : '';
  return {
    hint: lookalike ? ` The nearest is ${describe([lookalike])}, which does not match.` : '',
    next: `Wait for it. If it never starts, check its name and its trigger${orApprove}.`,
  };
}
