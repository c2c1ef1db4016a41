// Which runs of a check count. docs/checks.md states the model, and this file follows it step by step.
import type { Check } from '../../evidence/evidence.ts';
import { attemptStart, bySource, groupBy, isSameWorkflow, oldestFirst, startOf } from './run-order.ts';
import type { Selector } from './selector.ts';
import { isParked } from './triggers.ts';

/** The run that counts for one check, and the finished runs that it replaced. */
export interface LatestRun {
  readonly check: Check;
  readonly earlier: readonly Check[];
  /** For a commit status that follows pending ones: the first of them, which tells when the work began. */
  readonly announced?: Check;
}

/** What a policy and the forge ask of the checks. */
interface Demands {
  readonly required: readonly Selector[];
  readonly isExcused: (check: Check) => boolean;
}

/** One source's runs, with the place of each suite among the others. */
interface Source {
  readonly runs: readonly Check[];
  readonly rankOf: (run: Check) => number;
  readonly newest: number;
}

export function latestRuns(
  checks: readonly Check[],
  { required, isExcused }: Demands = { required: [], isExcused: () => false },
): LatestRun[] {
  const counts = (check: Check): boolean =>
    !(isExcused(check) || isParked(check)) || required.some(({ selects }) => selects(check));
  const latest = bySource(checks)
    .flatMap((runs) => latestOfSource(sourceOf(runs)))
    .filter(({ check }) => counts(check));
  const successes = latest.map(({ check }) => check).filter(({ state }) => state === 'success');
  const givesWay = (check: Check): boolean =>
    successes.some(
      (other) => passedInstead(other, check) && required.every(({ selects }) => !selects(check) || selects(other)),
    );
  return latest.filter(({ check }) => hasResult(check) || !givesWay(check));
}

/** Whether the run has a result. A job that was skipped or cancelled says nothing about the code. */
function hasResult({ state, cancelled }: Check): boolean {
  return state !== 'skipped' && !cancelled;
}

/** Whether the run represents jobs that were never created: a whole suite, or a matrix that was not expanded. */
function isPlaceholder({ wholeSuite, name }: Check): boolean {
  return wholeSuite === true || name.includes('${{');
}

function isOpen({ state }: Check): boolean {
  return state === 'failure' || state === 'running';
}

/** Ranks suites: one that ran a job, then one stopped before its first job, then one in which every job was skipped. */
function weightOf(suite: readonly Check[]): number {
  const unskipped = suite.filter(({ state }) => state !== 'skipped');
  if (unskipped.some((run) => !(isParked(run) || (run.wholeSuite && run.cancelled)))) return 2;
  return unskipped.length > 0 ? 1 : 0;
}

/** Only a workflow's suites replace each other. An app's runs, and statuses, do so name by name. */
function sourceOf(runs: readonly Check[]): Source {
  const suites = runs[0]?.workflow === null ? [] : groupBy(runs, (run) => run.suite);
  if (suites.length < 2) return { runs, rankOf: () => 0, newest: 0 };
  const most = Math.max(...suites.map(weightOf));
  const kept = suites.filter((suite) => weightOf(suite) === most);
  const ranks = new Map(kept.map((suite) => [suite[0]?.suite, attemptStart(suite)]));
  return { runs: kept.flat(), rankOf: (run) => ranks.get(run.suite) ?? 0, newest: Math.max(...ranks.values()) };
}

function latestOfSource(source: Source): LatestRun[] {
  const inOrder = (a: Check, b: Check): number => source.rankOf(a) - source.rankOf(b) || oldestFirst(a, b);
  return groupBy(source.runs, (run) => run.name).flatMap((unsorted) => {
    const sameName = unsorted.toSorted(inOrder);
    return countingOf(sameName, source).map((check) => withEarlier(check, sameName));
  });
}

/**
 * The runs that count among those with one name, given oldest first: at most one, unless several jobs share the name.
 */
function countingOf(sameName: readonly Check[], source: Source): Check[] {
  const last = sameName.at(-1);
  if (!last) return [];
  const results = currentResults(sameName);
  const open = results.filter((run) => isOpen(run) && !hasLapsed(run, last, source));
  if (open.length > 0) return open.map((run) => awaitingRerun(run, last, source));
  const lastTry = sameName.findLast((run) => run.state !== 'skipped' && run.state !== 'running' && !run.maybeOtherPull);
  if (lastTry?.cancelled && isPassedOver(lastTry, last, source)) return [awaitingRerun(lastTry, last, source)];
  if (source.rankOf(last) !== source.newest) return [];
  const lastOwn = sameName.findLast((run) => !run.maybeOtherPull);
  const cancelled = sameName.filter(
    (run) => run.cancelled && (run === last || run === lastOwn || (run.sharesName && run.suite === last.suite)),
  );
  if (cancelled.length > 0) return cancelled;
  return [results.findLast((run) => !isOpen(run)) ?? last];
}

/** Each result replaces earlier ones of the same job. A result for another pull request replaces nothing. */
function currentResults(sameName: readonly Check[]): Check[] {
  // A pending status only announces the next one.
  const isAnnouncement = (run: Check, next?: Check): boolean =>
    run.state === 'running' && !run.sharesName && next !== undefined && (next.suite === run.suite || !run.workflow);
  const outlasts = (old: Check, run: Check): boolean =>
    old.suite === run.suite ? old.sharesName === true : run.maybeOtherPull === true && isOpen(old);
  return sameName
    .filter((run, index) => hasResult(run) && !isAnnouncement(run, sameName[index + 1]))
    .reduce<Check[]>((kept, run) => [...kept.filter((old) => outlasts(old, run)), run], []);
}

/** Whether only runs of other work have followed a job's cancellation. */
function isPassedOver(cancelled: Check, last: Check, source: Source): boolean {
  const isFollowed = isWorkflowStatus(cancelled) ? last !== cancelled : source.rankOf(cancelled) !== source.newest;
  return isFollowed && !isSuiteRepeated(cancelled, source);
}

/** Gitea's workflows report by statuses, which belong to no suite: only their order tells one run from the next. */
function isWorkflowStatus({ workflow, suite }: Check): boolean {
  return workflow !== null && suite === null;
}

/** Whether a later suite does this one's work again. One that a label started often runs other jobs altogether. */
function isSuiteRepeated(run: Check, { runs, rankOf }: Source): boolean {
  const byOrder = isWorkflowStatus(run);
  const isLater = (other: Check): boolean =>
    byOrder ? hasResult(other) && oldestFirst(other, run) > 0 : rankOf(other) > rankOf(run) && !other.maybeOtherPull;
  // A job's first status is pending even if it is then skipped.
  const tried = runs.filter(({ state }) => state !== 'skipped' && !(byOrder && state === 'running'));
  const jobs = tried.filter((other) => other.suite === run.suite && !isLater(other) && !isPlaceholder(other));
  return tried.filter(isLater).some((other) => jobs.length === 0 || jobs.some((job) => isRunOf(other.name, job.name)));
}

/** A matrix, or a call of another workflow, that did not run has its bare name. */
function isRunOf(name: string, job: string): boolean {
  return name === job || name.startsWith(`${job} (`) || name.startsWith(`${job} / `);
}

/** Whether a red or running job no longer counts, although it has no newer result. */
function hasLapsed(run: Check, last: Check, source: Source): boolean {
  if (isPlaceholder(run)) return isSuiteRepeated(run, source);
  // A job that runs only to report another's failure is skipped once that one passes. Only a rerun shows that this is
  // why: a new run has another event, whose labels may skip a job that really failed.
  if (run.state !== 'failure' || last.state !== 'skipped' || run.suite === null || last.suite !== run.suite)
    return false;
  const others = source.runs.filter(({ suite, name }) => suite === run.suite && name !== run.name);
  const passesSince = (cause: Check): boolean =>
    others.some((other) => other.name === cause.name && other.state === 'success' && startOf(other) > startOf(run));
  return others.some(
    (cause) => cause.state === 'failure' && Date.parse(cause.completedAt ?? '') <= startOf(run) && passesSince(cause),
  );
}

/** A newer suite that is under way may yet reach the job. A failure stays red until that suite has jobs. */
function awaitingRerun(run: Check, last: Check, { runs, rankOf }: Source): Check {
  const isUnderWay = (other: Check): boolean =>
    rankOf(other) > rankOf(last) &&
    other.suite !== null &&
    other.state === 'running' &&
    (!other.wholeSuite || run.cancelled === true);
  return run.state === 'failure' && runs.some(isUnderWay)
    ? { ...run, state: 'running', detail: `${run.detail} in an earlier run` }
    : run;
}

function withEarlier(check: Check, sameName: readonly Check[]): LatestRun {
  const earlier = sameName.filter((run) => run !== check && run.state !== 'running');
  if (check.suite !== null) return { check, earlier };
  // CI posts one pending status as it queues the work, and others as it goes on.
  const before = sameName.slice(0, sameName.indexOf(check));
  return { check, earlier, announced: before[before.findLastIndex(({ state }) => state !== 'running') + 1] };
}

const OTHER_EVENT: Readonly<Record<string, string>> = { push: 'pull_request', pull_request: 'push' };

/** Whether one workflow ran for both a push and the pull request, and `success` is this job in the other run. */
function passedInstead(success: Check, idle: Check): boolean {
  if (!isSameWorkflow(success, idle) || success.event !== OTHER_EVENT[idle.event ?? ''] || success.maybeOtherPull)
    return false;
  return isPlaceholder(idle) || isRunOf(success.job ?? success.name, idle.job ?? idle.name);
}
