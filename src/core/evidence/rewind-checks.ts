import { type Instant, isAfter } from '../time.ts';
import type { Check } from './evidence.ts';

/** A run in its state at that time. If the forge leaves it in doubt, it belongs to only one of the two views. */
interface Placed {
  readonly check: Check;
  readonly only?: 'strict' | 'lenient';
}

/** The runs that had begun by `at`, in the state that they had then. */
export function rewindChecks(checks: readonly Check[], at: Instant): { strict: Check[]; lenient: Check[] } {
  const isLater = (time: Instant | null): boolean => time !== null && isAfter(time, at);
  const begun = checks.filter((check) => !isLater(beginningOf(check)));
  const wasRunning = (check: Check): boolean => check.state === 'running' || isLater(check.completedAt);
  const started = begun.filter(({ startedAt, completedAt }) => startedAt !== null || completedAt !== null);
  const known = {
    jobs: new Set(started.map(jobOf)),
    suites: new Set(started.map(({ suite }) => suite)),
  };
  const secondOfMerge = Math.floor(Date.parse(at) / 1000) * 1000;

  function place(check: Check): Placed | Placed[] {
    const { startedAt, completedAt, triggeredAt, suite } = check;
    // A result with no timestamp could have been anything at that time.
    if (beginningOf(check) === null && check.state !== 'running') return runningOrGreen(check);
    if (isLater(beginningOf(check)) || (startedAt === null && completedAt === null)) {
      // It had not started. It was awaited only if its suite existed, and it is not a rerun.
      if (isLater(triggeredAt ?? beginningOf(check)) || known.jobs.has(jobOf(check))) return [];
      const then = startedAt === null && !isLater(completedAt) ? check : { ...running(check), startedAt: null };
      // If other jobs of its suite had run, it may have been added by hand afterwards.
      const isDoubtful = (suite !== null && known.suites.has(suite)) || isTie(triggeredAt);
      return isDoubtful ? { check: then, only: 'strict' } : { check: then };
    }
    const then = wasRunning(check) ? running(check) : check;
    if (then.state === 'success') return isTie(completedAt) ? runningOrGreen(check) : { check };
    const isDoubtful = isTie(triggeredAt ?? startedAt) || (then.state === 'running' && mayBeTheGate(check));
    return isDoubtful ? { check: then, only: 'strict' } : { check: then };
  }

  /** A clock of whole seconds does not say which side of the merge this fell on. */
  function isTie(time: Instant | null): boolean {
    return time !== null && Date.parse(time) === secondOfMerge;
  }

  const placed = checks.flatMap(place);
  const view = (other: Placed['only']): Check[] =>
    placed.filter(({ only }) => only !== other).map(({ check }) => check);
  return { strict: view('lenient'), lenient: view('strict') };
}

function runningOrGreen(check: Check): Placed[] {
  return [
    { check: running(check), only: 'strict' },
    { check: { ...check, state: 'success' }, only: 'lenient' },
  ];
}

function beginningOf({ startedAt, completedAt, triggeredAt }: Check): Instant | null {
  return startedAt ?? completedAt ?? triggeredAt;
}

function jobOf({ app, suite, name }: Check): string {
  return JSON.stringify([app, suite, name]);
}

function running(check: Check): Check {
  const unsaid = { outputTitle: undefined, outputSummary: undefined, output: undefined, cancelled: undefined };
  return { ...check, ...unsaid, state: 'running', detail: 'running', completedAt: null };
}

/** The job in which Headlock merges is running at every merge. Afterwards only its name hints at what it was. */
function mayBeTheGate({ workflow, name }: Check): boolean {
  return workflow !== null && /headlock/i.test(`${workflow} ${name}`);
}
