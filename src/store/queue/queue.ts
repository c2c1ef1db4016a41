// A work queue that several processes share. Tasks with one key fold into one, and only one worker holds it at a time.

/** Where a task goes. Workers choose the lanes that they serve. */
export interface Routing<Task> {
  readonly laneOf: (task: Task) => string;
  readonly keyOf: (task: Task) => string;
}

export interface QueueOptions<Task> extends Routing<Task> {
  /** How long a worker that died keeps its task from the others. */
  readonly leaseMs: number;
}

/** One worker's hold on a task. It lapses unless it is renewed. */
export interface Lease<Task> {
  readonly id: string;
  readonly task: Task;
  /** How many runs in a row have left it unfinished. */
  readonly tries: number;
  /** Another worker's lease on it lapsed. */
  readonly isTakenOver?: boolean;
}

export interface NextRun {
  readonly afterMs: number;
  readonly tries: number;
}

export interface Queue<Task> {
  readonly leaseMs: number;
  /** Stores the task. If it waits already, the earlier time counts. If it is running, it runs once more. */
  add(task: Task, afterMs?: number): Promise<void>;
  /** Tasks that are due and that no worker holds, the longest waiting first. */
  take(lane: string, most: number): Promise<Lease<Task>[]>;
  renew(leases: readonly Lease<Task>[]): Promise<void>;
  /** If the lease has lapsed, the task is run once more: its late write may have undone a newer one. */
  finish(lease: Lease<Task>, next?: NextRun): Promise<void>;
  /** How many tasks are due or running. */
  backlog(lane: string): Promise<number>;
  /** Adds again, by today's routing, every task of a lane that is no longer served. */
  reroute(lane: string): Promise<void>;
  close(): Promise<void>;
}
