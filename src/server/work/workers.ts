import { messageOf } from '../../core/errors.ts';
import type { Lane, Lease } from '../queue/queue.ts';
import type { Service } from '../service.ts';
import type { Runner } from './runner.ts';

/** How soon a timer, or a task that another process stored, is noticed. */
const POLL_MS = 200;
const SLOTS: Readonly<Record<Lane, number>> = { judge: 16, sweep: 2, merge: 8 };

export interface Workers {
  /** Looks for due tasks now. */
  poke(lane: Lane): void;
  /** Resolves when every task in hand is finished. The service must be stopping. */
  drain(): Promise<void>;
}

export function startWorkers({ queue, log, stopping }: Service, lanes: readonly Lane[], run: Runner): Workers {
  const inHand = new Map<Lease, Promise<void>>();
  let lastComplaint = 0;

  /** A task that could not be finished stays stored, and is handed out again when its lease lapses. */
  function complain(error: unknown): void {
    if (Date.now() - lastComplaint < queue.leaseMs) return;
    lastComplaint = Date.now();
    log.error(`The queue failed. ${messageOf(error)}`);
  }

  function laneOf(lane: Lane): { poke: () => void; idle: () => Promise<void> | null } {
    let [running, isPoked] = [0, false];
    let taking: Promise<void> | null = null;

    async function work(lease: Lease): Promise<void> {
      running++;
      await run(lease)
        .then((again) => queue.finish(lease, again))
        .catch(complain);
      running--;
      inHand.delete(lease);
      poke();
    }
    async function take(): Promise<void> {
      for (const lease of await queue.take(lane, SLOTS[lane] - running)) inHand.set(lease, work(lease));
    }
    function poke(): void {
      isPoked = taking !== null;
      if (taking || stopping.aborted || running >= SLOTS[lane]) return;
      taking = take()
        .catch(complain)
        .finally(() => {
          taking = null;
          if (isPoked) poke();
        });
    }
    return { poke, idle: () => taking };
  }

  const workers = new Map(lanes.map((lane) => [lane, laneOf(lane)]));
  const polling = setInterval(() => workers.forEach(({ poke }) => poke()), POLL_MS);
  const renewing = setInterval(() => void queue.renew([...inHand.keys()]).catch(complain), queue.leaseMs / 3);
  return {
    poke: (lane) => workers.get(lane)?.poke(),
    async drain() {
      clearInterval(polling);
      for (const { idle } of workers.values()) await idle();
      await Promise.all(inHand.values());
      clearInterval(renewing);
    },
  };
}
