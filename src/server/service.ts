import type { Logger } from 'pino';
import type { Metrics } from './metrics.ts';
import type { Settings } from './settings.ts';
import type { StoreHealth } from './store/health.ts';
import type { Storage } from './store/open.ts';
import type { Access } from './work/access.ts';
import type { RateLimits } from './work/rate-limits.ts';
import type { Rounds } from './work/rounds.ts';
import type { Task } from './work/task.ts';

/** What the parts of one running server share. */
export interface Service extends Storage {
  readonly settings: Settings;
  readonly access: Access;
  readonly health: StoreHealth;
  readonly limits: RateLimits;
  readonly rounds: Rounds;
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Aborted when the server begins to shut down. */
  readonly stopping: AbortSignal;
  /** The dashboard's address, for links in statuses. */
  readonly dashboardUrl: string | undefined;
  /** By repository and head: withdrawals that the forge did not take, and those that the store did not. */
  readonly openWithdrawals: Map<string, 'failed' | 'unstored'>;
  /** Adds a task, and lets this process's workers know. */
  readonly enqueue: (task: Task, afterMs?: number) => Promise<void>;
}
