import type { Check, CheckState } from '../../evidence/evidence.ts';

/** The run that counts for one check, and the finished runs that it replaced. */
export interface LatestRun {
  readonly check: Check;
  readonly earlier: readonly Check[];
  /** For a commit status that follows pending ones: the first of them, which tells when the work began. */
  readonly announced?: Check;
}

/** Of two runs that nothing orders, the more cautious counts. */
const CAUTION: Readonly<Record<CheckState, number>> = { success: 0, neutral: 1, skipped: 2, running: 3, failure: 4 };

/**
 * A check is (app, workflow, event, name). Of a workflow's suites only the one that started last counts, as a
 * cancelled suite can leave names that nothing replaces. Within it, the run of each name that started last counts.
 */
export function latestRuns(checks: readonly Check[]): LatestRun[] {
  const latest: LatestRun[] = [];
  for (const runs of bySource(checks)) {
    const suites = latestSuites(runs);
    for (const sameName of groupBy(runs, (run) => run.name)) {
      const candidates = suites ? sameName.filter((run) => suites.has(run.suite)) : sameName;
      if (candidates.length === 0) continue;
      const last = candidates.reduce(later);
      const check = (suites && last.state === 'skipped' && leftOpen(sameName, runs, suites)) || last;
      latest.push(sameName.length > 1 ? withEarlier(check, sameName) : { check, earlier: [], announced: undefined });
    }
  }
  return latest;
}

function withEarlier(check: Check, sameName: readonly Check[]): LatestRun {
  const others = sameName.filter((run) => run !== check);
  return {
    check,
    earlier: others.filter((run) => run.state !== 'running'),
    announced: check.suite === null ? firstPending(others) : undefined,
  };
}

/**
 * Skipping a job takes back no failure of an earlier suite, and ends no run. A job that was cancelled found nothing,
 * and one that began after another had failed may only have reported that.
 */
function leftOpen(sameName: readonly Check[], runs: readonly Check[], suites: Set<string | null>): Check | null {
  const worked = sameName.filter(({ state }) => state !== 'skipped');
  const last = worked.length > 0 ? worked.reduce(later) : null;
  if (!last || suites.has(last.suite)) return null;
  if (last.state === 'running') return last;
  const ledToIt = ({ suite, name, state, completedAt }: Check): boolean =>
    suite === last.suite && name !== last.name && state === 'failure' && Date.parse(completedAt ?? '') <= startOf(last);
  return last.state === 'failure' && !/^cancell?ed\b/.test(last.detail) && !runs.some(ledToIt) ? last : null;
}

/** CI posts one pending status as it queues the work, and others as it goes on. */
function firstPending(earlier: readonly Check[]): Check | undefined {
  const finished = earlier.filter(({ state }) => state !== 'running');
  const end = finished.length > 0 ? finished.reduce(later) : null;
  const since = earlier.filter((run) => run.state === 'running' && (!end || later(end, run) === run));
  return since.length > 0 ? since.reduce((a, b) => (later(a, b) === a ? b : a)) : undefined;
}

function groupBy<Key>(runs: readonly Check[], keyOf: (run: Check) => Key): Check[][] {
  const groups = new Map<Key, Check[]>();
  for (const run of runs) {
    const key = keyOf(run);
    const group = groups.get(key);
    if (group) group.push(run);
    else groups.set(key, [run]);
  }
  return [...groups.values()];
}

function bySource(checks: readonly Check[]): Check[][] {
  // Runs mostly arrive suite by suite, and reusing the neighbour's key saves building and hashing a new one.
  let previous: Check | undefined;
  let key = '';
  return groupBy(checks, (run) => {
    if (!previous || !isSameSource(run, previous))
      key = JSON.stringify([run.app, run.appId, run.workflow, run.workflowId, run.event]);
    previous = run;
    return key;
  });
}

function isSameSource(a: Check, b: Check): boolean {
  return (
    a.app === b.app &&
    a.appId === b.appId &&
    a.workflow === b.workflow &&
    a.workflowId === b.workflowId &&
    a.event === b.event
  );
}

/** The suites that started last, or null where every suite counts. */
function latestSuites(runs: readonly Check[]): Set<string | null> | null {
  const [first] = runs;
  if (!first || first.workflow === null || runs.every((run) => run.suite === first.suite)) return null;
  const suites = groupBy(runs, (run) => run.suite);
  // A suite whose jobs were all skipped, as one that a label set off, takes back no failure and ends no run.
  const worked = startedLast(suites.filter((suite) => suite.some(({ state }) => state !== 'skipped')));
  const isUnsettled = worked.some((suite) =>
    latestRuns(suite).some(({ check }) => check.state === 'failure' || check.state === 'running'),
  );
  return new Set((isUnsettled ? worked : startedLast(suites)).map(([run]) => run?.suite ?? null));
}

function startedLast(suites: readonly Check[][]): Check[][] {
  const starts = suites.map(attemptStart);
  const last = starts.reduce((most, at) => Math.max(most, at), -Infinity);
  return suites.filter((_suite, index) => starts[index] === last);
}

/**
 * When the suite's latest attempt began. A rerun keeps its suite and its old id, so the jobs that ran most often
 * date it. A job that merely starts late, behind others, must not make an old suite look new.
 */
function attemptStart(suite: readonly Check[]): number {
  const jobs = groupBy(suite, (run) => run.name);
  const attempts = jobs.reduce((most, runs) => Math.max(most, runs.length), 0);
  return jobs
    .filter((runs) => runs.length === attempts)
    .reduce((first, runs) => Math.min(first, startOf(runs.reduce(later))), Infinity);
}

/** A run that is still queued will start after all the others. */
function startOf(run: Check): number {
  const at = run.startedAt ?? (run.state === 'running' ? null : (run.completedAt ?? run.triggeredAt));
  if (at !== null) return Date.parse(at);
  return run.state === 'success' ? -Infinity : Infinity;
}

function later(a: Check, b: Check): Check {
  const order = startOf(a) - startOf(b) || (a.sequence ?? 0) - (b.sequence ?? 0) || CAUTION[a.state] - CAUTION[b.state];
  return order >= 0 ? a : b;
}
