// Keeps work going while the database cannot be written: tasks wait in memory, and move back when it can.
import { memoryQueue } from './memory.ts';
import type { Lease, Queue, Routing } from './queue.ts';

/** A task that was stored for this soon is copied to memory if the database fails first. */
const SOON_MS = 10_000;

export interface WriteHealth {
  isWritable(): boolean;
  /** Gives undefined if the work fails, and the database then counts as unwritable. */
  attempt<T>(work: () => Promise<T>): Promise<T | undefined>;
}

export function withMemoryFallback<Task>(
  stored: Queue<Task>,
  routing: Routing<Task>,
  health: WriteHealth,
): Queue<Task> {
  const memory = memoryQueue(routing);
  const fromMemory = new WeakSet<Lease<Task>>();
  const dueSoon = new Map<string, { task: Task; due: number }>();
  const succeeds = async (write: () => Promise<void>): Promise<boolean> =>
    (await health.attempt(() => write().then(() => true))) ?? false;

  function noteStored(task: Task, afterMs: number): void {
    if (afterMs <= SOON_MS) dueSoon.set(routing.keyOf(task), { task, due: Date.now() + afterMs });
  }

  async function add(task: Task, afterMs = 0): Promise<void> {
    if (health.isWritable() && (await succeeds(() => stored.add(task, afterMs)))) noteStored(task, afterMs);
    else await memory.add(task, afterMs);
  }

  async function take(lane: string, most: number): Promise<Lease<Task>[]> {
    for (const [key, { task, due }] of dueSoon) {
      if (!health.isWritable()) await memory.add(task, due - Date.now());
      if (!health.isWritable() || due + SOON_MS < Date.now()) dueSoon.delete(key);
    }
    if (!health.isWritable()) {
      const leases = await memory.take(lane, most);
      for (const lease of leases) fromMemory.add(lease);
      return leases;
    }
    for (const lease of await memory.take(lane, Infinity)) {
      await memory.finish(lease);
      await add(lease.task);
    }
    return (await health.attempt(() => stored.take(lane, most))) ?? [];
  }

  return {
    ...stored,
    add,
    take,
    async renew(leases) {
      const held = leases.filter((lease) => !fromMemory.has(lease));
      if (held.length > 0) await health.attempt(() => stored.renew(held));
    },
    async finish(lease, next) {
      if (fromMemory.has(lease)) return memory.finish(lease, next);
      // A further run may have been asked for in the database, where it is now out of reach.
      if (!(await succeeds(() => stored.finish(lease, next)))) return memory.add(lease.task);
      if (next) noteStored(lease.task, next.afterMs);
    },
    backlog: async (lane) => (await memory.backlog(lane)) + (await stored.backlog(lane)),
  };
}
