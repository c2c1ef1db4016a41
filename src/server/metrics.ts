import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { LANES } from './queue/queue.ts';
import type { Storage } from './store/open.ts';
import { countByVerdict } from './store/views.ts';

/** No label holds a repository's name or anything else that a sender chooses. */
export interface Metrics {
  readonly registry: Registry;
  readonly deliveries: Counter<'forge' | 'answer'>;
  readonly tasks: Histogram<'kind' | 'result'>;
  readonly statuses: Counter<'verdict'>;
  readonly acts: Counter<'action' | 'code'>;
}

export function openMetrics({ queue, store }: Storage): Metrics {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const described = <Label extends string>(
    name: string,
    help: string,
    ...labelNames: Label[]
  ): { name: string; help: string; labelNames: Label[]; registers: Registry[] } => ({
    name: `headlock_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  // While the database is away, the other metrics matter most.
  const stored = (name: string, help: string, label: string, read: () => Promise<[string, number][]>): Gauge =>
    new Gauge({
      ...described(name, help, label),
      async collect() {
        const values = await read().catch(() => []);
        this.reset();
        for (const [value, count] of values) this.set({ [label]: value }, count);
      },
    });
  stored('backlog', 'Tasks that are due or running, over all replicas.', 'lane', () =>
    Promise.all(LANES.map(async (lane) => [lane, await queue.backlog(lane)])),
  );
  stored('open_changes', 'Open changes, by their last verdict.', 'verdict', async () =>
    Object.entries(await countByVerdict(store)),
  );
  const buckets = [0.1, 0.25, 0.5, 1, 2.5, 10, 60];
  return {
    registry,
    deliveries: new Counter(described('deliveries_total', 'Webhook deliveries.', 'forge', 'answer')),
    tasks: new Histogram({ ...described('task_seconds', 'Tasks, and their time.', 'kind', 'result'), buckets }),
    statuses: new Counter(described('statuses_total', 'Statuses published.', 'verdict')),
    acts: new Counter(described('writer_acts_total', "The writer's runs, by what came of them.", 'action', 'code')),
  };
}
