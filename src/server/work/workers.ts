import { messageOf } from '../../core/errors.ts';
import type { Lease } from '../../store/queue/queue.ts';
import type { Service } from '../service.ts';
import type { Runner } from './runner.ts';
import { type Lane, laneOn, type Task } from './task.ts';

/** How soon a timer, or a task that another process stored, is noticed. */
const POLL_MS = 200;
const SLOTS: Readonly<Record<Lane, number>> = { judge: 16, sweep: 2, merge: 8 };

export interface HostLane {
  readonly baseUrl: string;
  readonly lane: Lane;
}

export interface Workers {
  /** Looks for due tasks now. */
  poke(lane: string): void;
  /** Resolves when every task in progress is finished. The service must be stopping. */
  drain(): Promise<void>;
}

export function startWorkers({ queue, log, stopping }: Service, lanes: readonly HostLane[], run: Runner): Workers {
  const inProgress = new Map<Lease<Task>, Promise<void>>();
  let lastReportAt = 0;

  /** A task that could not be finished stays stored, and is handed out again when its lease lapses. */
  function report(error: unknown): void {
    if (Date.now() - lastReportAt < queue.leaseMs) return;
    lastReportAt = Date.now();
    log.error(`The queue failed. ${messageOf(error)}`);
  }

  function workerFor({ baseUrl, lane }: HostLane): { poke: () => void; idle: () => Promise<void> | null } {
    let [running, isPoked] = [0, false];
    let taking: Promise<void> | null = null;

    async function work(lease: Lease<Task>): Promise<void> {
      running++;
      await run(lease)
        .then((next) => queue.finish(lease, next))
        .catch(report);
      running--;
      inProgress.delete(lease);
      poke();
    }
    async function take(): Promise<void> {
      for (const lease of await queue.take(laneOn(baseUrl, lane), SLOTS[lane] - running))
        inProgress.set(lease, work(lease));
    }
    function poke(): void {
      isPoked = taking !== null;
      if (taking || stopping.aborted || running >= SLOTS[lane]) return;
      taking = take()
        .catch(report)
        .finally(() => {
          taking = null;
          if (isPoked) poke();
        });
    }
    return { poke, idle: () => taking };
  }

  const workers = new Map(lanes.map((each) => [laneOn(each.baseUrl, each.lane), workerFor(each)]));
  const polling = setInterval(() => workers.forEach(({ poke }) => poke()), POLL_MS);
  const renewing = setInterval(() => void queue.renew([...inProgress.keys()]).catch(report), queue.leaseMs / 3);
  return {
    poke: (lane) => workers.get(lane)?.poke(),
    async drain() {
      clearInterval(polling);
      for (const { idle } of workers.values()) await idle();
      await Promise.all(inProgress.values());
      clearInterval(renewing);
    },
  };
}
