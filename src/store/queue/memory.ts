import { randomUUID } from 'node:crypto';
import type { Queue, Routing } from './queue.ts';

export type MemoryQueue<Task> = Pick<Queue<Task>, 'add' | 'take' | 'finish' | 'backlog'>;

interface Entry<Task> {
  readonly task: Task;
  /** Infinity while it runs with no further run asked for. */
  readonly due: number;
  readonly tries: number;
  readonly isRunning: boolean;
}

/** One process's queue. Its leases never lapse, because they end with the process. */
export function memoryQueue<Task>({ laneOf, keyOf }: Routing<Task>): MemoryQueue<Task> {
  const entries = new Map<string, Entry<Task>>();
  const dueOrRunning = (lane: string): Entry<Task>[] =>
    [...entries.values()].filter(
      ({ task, due, isRunning }) => laneOf(task) === lane && (isRunning || due <= Date.now()),
    );
  return {
    async add(task, afterMs = 0) {
      const known = entries.get(keyOf(task));
      const due = Math.min(known?.due ?? Infinity, Date.now() + afterMs);
      entries.set(keyOf(task), { tries: 0, isRunning: false, ...known, task, due });
    },
    async take(lane, most) {
      const waiting = dueOrRunning(lane).filter(({ isRunning }) => !isRunning);
      const taken = waiting.toSorted((a, b) => a.due - b.due).slice(0, most);
      for (const entry of taken) entries.set(keyOf(entry.task), { ...entry, due: Infinity, isRunning: true });
      return taken.map(({ task, tries }) => ({ id: randomUUID(), task, tries }));
    },
    async finish({ task }, next) {
      const due = Math.min(entries.get(keyOf(task))?.due ?? Infinity, Date.now() + (next?.afterMs ?? Infinity));
      if (due === Infinity) entries.delete(keyOf(task));
      else entries.set(keyOf(task), { task, due, tries: next?.tries ?? 0, isRunning: false });
    },
    backlog: async (lane) => dueOrRunning(lane).length,
  };
}
