import { ForgeError } from '../../forges/http/error.ts';

/** A green status waits this long for the read that checks it. A forge that hangs would otherwise keep it for 15 s. */
export const READ_DEADLINE_MS = 4000;

export interface Deadline {
  /** Throws if it has passed, so that a read that was given up on writes nothing. */
  check(): void;
  cancel(): void;
}

/** Rejects after `ms`, if that is given, and leaves the work to end by itself. */
export function withDeadline<T>(ms: number | undefined, work: (deadline: Deadline) => Promise<T>): Promise<T> {
  const expiry = new AbortController();
  return new Promise((resolve, reject) => {
    function expire(): void {
      const message = `The forge took over ${ms} ms to answer.`;
      expiry.abort(new ForgeError(message, 'It is read again, with more time.', { transient: true }));
      reject(expiry.signal.reason);
    }
    const timer = ms ? setTimeout(expire, ms) : undefined;
    const cancel = (): void => clearTimeout(timer);
    work({ check: () => expiry.signal.throwIfAborted(), cancel })
      .finally(cancel)
      .then(resolve, reject);
  });
}
