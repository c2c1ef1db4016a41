// Which runs belong together, and which came later.
import type { Check, CheckState } from '../../evidence/evidence.ts';

/** If two runs cannot be ordered, the more cautious one counts as the later. */
const CAUTION: Readonly<Record<CheckState, number>> = { success: 0, neutral: 1, skipped: 2, running: 3, failure: 4 };

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Item[][] {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

export function isSameWorkflow(a: Check, b: Check): boolean {
  return a.app === b.app && a.appId === b.appId && a.workflow === b.workflow && a.workflowId === b.workflowId;
}

/** Two suites of apps that are not known may be of different apps. */
export function isSameSource(a: Check, b: Check): boolean {
  return isSameWorkflow(a, b) && a.event === b.event && (!(a.appUnknown || b.appUnknown) || a.suite === b.suite);
}

export function bySource(checks: readonly Check[]): Check[][] {
  // Runs mostly arrive suite by suite, and reusing the neighbour's key saves building and hashing a new one.
  let previous: Check | undefined;
  let key = '';
  return groupBy(checks, (run) => {
    if (!previous || !isSameSource(run, previous))
      key = JSON.stringify([run.app, run.appId, run.workflow, run.workflowId, run.event, run.appUnknown && run.suite]);
    previous = run;
    return key;
  });
}

/** A run that is still queued will start after all the others. */
export function startOf(run: Check): number {
  const isQueued = run.state === 'running' && !run.wholeSuite;
  const at = run.startedAt ?? (isQueued ? null : (run.completedAt ?? run.triggeredAt));
  if (at !== null) return Date.parse(at);
  return run.state === 'success' ? -Infinity : Infinity;
}

export function oldestFirst(a: Check, b: Check): number {
  return startOf(a) - startOf(b) || (a.sequence ?? 0) - (b.sequence ?? 0) || CAUTION[a.state] - CAUTION[b.state];
}

/**
 * When the suite's latest attempt began. A rerun keeps its suite and its old id, so the jobs that ran most often
 * date it. A job that merely starts late, behind others, must not make an old suite look new.
 */
export function attemptStart(suite: readonly Check[]): number {
  const dated = suite.filter((run) => !run.sharesName && (!run.wholeSuite || suite.length === 1));
  const jobs = groupBy(dated, (run) => run.name);
  const attempts = jobs.reduce((most, runs) => Math.max(most, runs.length), 0);
  return jobs
    .filter((runs) => runs.length === attempts)
    .reduce((first, runs) => Math.min(first, Math.max(...runs.map(startOf))), Infinity);
}
