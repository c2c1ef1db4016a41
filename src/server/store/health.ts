// Whether the ledger and the server's tables can be written. Any failed use says no, and only a probe says yes again.
import { messageOf } from '../../core/errors.ts';
import type { WriteHealth } from '../../store/queue/fallback.ts';

/** A disk that is nearly full takes a probe and refuses the next real write, so a failure counts for this long. */
const RECOVERY_MS = 2000;
const PROBE_GAP_MS = 200;

export interface StoreHealth extends WriteHealth {
  /** Writes something, and takes the result as the present state. */
  probe(): Promise<void>;
  /** The listener gets why it failed, or null when it has recovered. */
  onChange(listener: (failure: string | null) => void): void;
}

export function watchHealth(write: () => Promise<void>): StoreHealth {
  const listeners: ((failure: string | null) => void)[] = [];
  let failure: string | null = null;
  let [lastFailedAt, probedAt] = [0, 0];
  let probing: Promise<void> | null = null;

  function become(state: string | null): void {
    failure = state;
    for (const listener of listeners) listener(state);
  }

  async function attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      lastFailedAt = Date.now();
      if (failure === null) become(messageOf(error));
      return undefined;
    }
  }

  async function probe(): Promise<void> {
    const isWritten = await attempt(() => write().then(() => true));
    if (isWritten && failure !== null && Date.now() - lastFailedAt >= RECOVERY_MS) become(null);
    [probing, probedAt] = [null, Date.now()];
  }

  return {
    attempt,
    isWritable: () => failure === null,
    // Anyone can ask for one through /readyz.
    probe: async () => (Date.now() - probedAt < PROBE_GAP_MS ? undefined : (probing ??= probe())),
    onChange: (listener) => void listeners.push(listener),
  };
}
