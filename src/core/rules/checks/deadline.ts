import type { History } from '../../evidence/evidence.ts';
import { failed, type Outcome, retryingAt } from '../../result.ts';
import { formatDuration, type Instant, instantOf, isAfter, latest } from '../../time.ts';
import type { Context } from '../rule.ts';

/** Turns a wait for CI to start into a failure once it is overdue. `queuedAt` may put that off. */
export type StartDeadline = (waiting: Outcome, queuedAt?: Instant | null) => Outcome;

export function deadlineOf(limit: number | undefined, history: History, { change, now }: Context): StartDeadline {
  return (waiting, queuedAt) => {
    if (limit === undefined) return waiting;
    const since = latest([history.headArrivedAt, history.baseChangedAt, change.openedAt, queuedAt]) ?? now;
    const due = instantOf(Date.parse(since) + limit);
    if (isAfter(due, now)) return retryingAt(waiting, due);
    const message = `${waiting.message} CI never started within the deadline of ${formatDuration(limit)}.`;
    const next = "Check its name, and the workflow's triggers and path filters. Then push a commit to start CI afresh.";
    return failed('check-overdue', message, next);
  };
}
