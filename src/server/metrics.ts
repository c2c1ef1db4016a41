import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Instant } from '../core/time.ts';
import { repoUrl } from '../forges/site.ts';
import type { StoreHealth } from './store/health.ts';
import type { Storage } from './store/open.ts';
import { listRepos, type RepoState } from './store/repositories.ts';
import { countByVerdict } from './store/views.ts';
import { listWriters } from './store/writers.ts';
import { LANES, laneOn } from './work/task.ts';

/** No label holds anything that a sender without the secret chooses. */
export interface Metrics {
  readonly registry: Registry;
  readonly deliveries: Counter<'forge' | 'answer'>;
  readonly tasks: Histogram<'kind' | 'result'>;
  readonly statuses: Counter<'verdict'>;
  readonly withdrawals: Counter<'result'>;
  readonly acts: Counter<'action' | 'code'>;
}

type Series = [label: string, value: number][];

const secondsOf = (at: Instant | null): number => (at ? Date.parse(at) / 1000 : 0);

/** `hosts` are the web roots that this server has a credential for. */
export function openMetrics({ queue, store }: Storage, health: StoreHealth, hosts: readonly string[]): Metrics {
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
  const stored = (name: string, help: string, label: string, read: () => Promise<Series>): Gauge =>
    new Gauge({
      ...described(name, help, label),
      async collect() {
        const values = await read().catch(() => []);
        this.reset();
        for (const [value, count] of values) this.set({ [label]: value }, count);
      },
    });
  const perRepo = (name: string, help: string, valueOf: (state: RepoState) => number): Gauge =>
    stored(`repository_${name}`, help, 'repository', async () =>
      (await listRepos(store))
        .filter(({ repo, isNameTaken }) => hosts.includes(repo.site.baseUrl) && !isNameTaken)
        .map((state) => [repoUrl(state.repo.site), valueOf(state)]),
    );

  stored('backlog', 'Tasks that are due or running, over all replicas.', 'lane', () =>
    Promise.all(
      LANES.map(async (lane) => {
        const counts = await Promise.all(hosts.map((host) => queue.backlog(laneOn(host, lane))));
        return [lane, counts.reduce((sum, count) => sum + count, 0)];
      }),
    ),
  );
  stored('open_changes', 'Open pull requests, by their last verdict.', 'verdict', async () =>
    Object.entries(await countByVerdict(store)),
  );
  perRepo('last_read_timestamp_seconds', 'The last good read, or 0.', ({ lastGoodRead }) => secondsOf(lastGoodRead));
  perRepo('failing', '1 if its last sweep failed.', ({ failingSince }) => Number(failingSince !== null));
  stored('writer_credential_ok', "1 if the writer's credential worked when it was last checked.", 'host', async () =>
    (await listWriters(store)).map(({ baseUrl, error }) => [baseUrl, Number(error === null)]),
  );
  const writable: Gauge = new Gauge({
    ...described('store_writable', "1 if the ledger and the server's tables can be written."),
    collect: () => writable.set(Number(health.isWritable())),
  });
  const withdrawals = new Counter(
    described('withdrawals_total', 'Green statuses that could not be checked.', 'result'),
  );
  // Prometheus sees an increase only in a series that it knew before.
  for (const result of ['done', 'failed']) withdrawals.inc({ result }, 0);
  const buckets = [0.1, 0.25, 0.5, 1, 2.5, 10, 60];
  return {
    registry,
    withdrawals,
    deliveries: new Counter(described('deliveries_total', 'Webhook deliveries.', 'forge', 'answer')),
    tasks: new Histogram({ ...described('task_seconds', 'Tasks, and their time.', 'kind', 'result'), buckets }),
    statuses: new Counter(described('statuses_total', 'Statuses published.', 'verdict')),
    acts: new Counter(described('writer_acts_total', "The writer's runs, by what came of them.", 'action', 'code')),
  };
}
