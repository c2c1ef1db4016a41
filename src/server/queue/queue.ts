// Work that is owed. A task names what to read again, never what was seen, so any number of them fold into one.
import type { Sha } from '../../core/evidence/sha.ts';
import { repoUrl, type Site } from '../../forges/site.ts';

export type Task =
  | { readonly kind: 'judge' | 'merge'; readonly site: Site; readonly number: number }
  /** The commit that a merge queue has built for `base`. */
  | { readonly kind: 'group'; readonly site: Site; readonly head: Sha; readonly base: string }
  | { readonly kind: 'sweep'; readonly site: Site }
  /** Lists the repositories of the GitHub App's installations. The site's `repo` is empty. */
  | { readonly kind: 'discover'; readonly site: Site };

/** Each lane has workers of its own, so that neither a long sweep nor a slow merge delays a status. */
export const LANE_OF = { judge: 'judge', group: 'judge', sweep: 'sweep', discover: 'sweep', merge: 'merge' } as const;

export type Lane = (typeof LANE_OF)[Task['kind']];

export const LANES: readonly Lane[] = [...new Set(Object.values(LANE_OF))];

/** One worker's hold on a task. It lapses unless it is renewed. */
export interface Lease {
  readonly id: string;
  readonly task: Task;
  /** How many runs in a row have left it unfinished. */
  readonly tries: number;
}

export interface Again {
  readonly afterMs: number;
  readonly tries: number;
}

export interface Queue {
  readonly leaseMs: number;
  /** Stores the task. If it waits already, the earlier time counts. If it is running, it runs once more. */
  add(task: Task, afterMs?: number): Promise<void>;
  /** Tasks that are due and that no worker holds, the longest waiting first. */
  take(lane: Lane, most: number): Promise<Lease[]>;
  renew(leases: readonly Lease[]): Promise<void>;
  /** If the lease has lapsed, the task is run once more: its late write may have undone a newer one. */
  finish(lease: Lease, again?: Again): Promise<void>;
  /** How many tasks are due or running. */
  backlog(lane: Lane): Promise<number>;
  close(): Promise<void>;
}

export function keyOf(task: Task): string {
  const which = 'number' in task ? task.number : 'head' in task ? task.head : '';
  return `${task.kind} ${repoUrl(task.site).toLowerCase()} ${which}`.trim();
}
