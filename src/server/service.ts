import type { Logger } from 'pino';
import type { Metrics } from './metrics.ts';
import type { Task } from './queue/queue.ts';
import type { Settings } from './settings.ts';
import type { Storage } from './store/open.ts';
import type { Access } from './work/access.ts';

/** What the parts of one running server share. */
export interface Service extends Storage {
  readonly settings: Settings;
  readonly access: Access;
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Aborted when the server begins to shut down. */
  readonly stopping: AbortSignal;
  /** The dashboard's address, for links in statuses. */
  readonly dashboardUrl: string | undefined;
  /** Stores a task, and lets this process's workers know. */
  readonly owe: (task: Task, afterMs?: number) => Promise<void>;
}
