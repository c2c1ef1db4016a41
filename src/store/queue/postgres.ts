// pg-boss 10, the last major that runs on Node 20, can neither renew a job nor bring one forward. So each key has one
// job, which is replaced whenever it changes, and a lease is a job that starts when the lease ends.
import { randomUUID } from 'node:crypto';
import { CompiledQuery, sql } from 'kysely';
import pLimit, { type LimitFunction } from 'p-limit';
import PgBoss from 'pg-boss';
import { sha256 } from '../../core/digest.ts';
import type { Backend } from '../ledger/backend.ts';
import type { Lease, Queue, QueueOptions } from './queue.ts';

interface Job<Task> {
  readonly task: Task;
  readonly tries: number;
  /** By the database's clock. Null while it runs with no further run asked for. */
  readonly due: number | null;
  readonly lease?: string;
}

/** One lane's jobs, inside a transaction that no other on that lane overlaps. */
interface Jobs<Task> {
  readonly now: number;
  readonly db: PgBoss.Db;
  get(task: Task): Promise<Job<Task> | undefined>;
  put(job: Job<Task>): Promise<void>;
  remove(task: Task): Promise<void>;
}

export interface PostgresOptions<Task> extends QueueOptions<Task> {
  readonly url: string;
  readonly onError: (error: unknown) => void;
}

const ALL_JOBS = 1_000_000;

/** Timers have a queue of their own, so that the size of the other is the backlog. */
function queuesOf(lane: string): [ready: string, timers: string] {
  const name = sha256(lane).slice(0, 24);
  return [`ready-${name}`, `timers-${name}`];
}

export async function postgresQueue<Task>(backend: Backend, options: PostgresOptions<Task>): Promise<Queue<Task>> {
  const { laneOf, keyOf, leaseMs, url, onError } = options;
  const pooling = { connectionString: url, max: 2, connectionTimeoutMillis: 10_000, query_timeout: 30_000 };
  const boss = new PgBoss({ ...pooling, schema: 'headlock_work', schedule: false, application_name: 'headlock' });
  boss.on('error', onError);
  await backend.exclusive(() => boss.start());
  const idOf = (task: Task): string => sha256(keyOf(task)).slice(0, 32);
  const [created, turns] = [new Set<string>(), new Map<string, LimitFunction>()];

  function jobsOf(lane: string, db: PgBoss.Db, now: number): Jobs<Task> {
    const [ready, timers] = queuesOf(lane);
    const find = (name: string, task: Task): Promise<PgBoss.Job<Job<Task>> | null> =>
      boss.getJobById(name, idOf(task), { db, includeArchive: false });
    async function remove(task: Task): Promise<void> {
      for (const name of [ready, timers]) await boss.deleteJob(name, idOf(task), { db });
    }
    async function put(job: Job<Task>): Promise<void> {
      const start = job.lease ? now + leaseMs : (job.due ?? now);
      await remove(job.task);
      const name = job.lease || start <= now ? ready : timers;
      await boss.send(name, job, { id: idOf(job.task), startAfter: new Date(start), db });
    }
    return {
      now,
      db,
      put,
      remove,
      get: async (task) => ((await find(ready, task)) ?? (await find(timers, task)))?.data,
    };
  }

  function inLane<T>(lane: string, work: (jobs: Jobs<Task>) => Promise<T>): Promise<T> {
    // Callers wait here, so that they do not fill the pool while they wait for the lock.
    const inTurn = turns.get(lane) ?? pLimit(1);
    turns.set(lane, inTurn);
    return inTurn(async () => {
      if (!created.has(lane))
        await backend.exclusive(async () => {
          for (const name of queuesOf(lane)) await boss.createQueue(name);
        });
      created.add(lane);
      const transaction = backend.db.transaction().setIsolationLevel('read committed');
      return transaction.execute(async (session) => {
        const lock = sql<{ now: Date }>`select now(), pg_advisory_xact_lock(hashtextextended(${lane}, 0))`;
        const now = Number((await lock.execute(session)).rows[0]?.now);
        const db: PgBoss.Db = { executeSql: (text, values) => session.executeQuery(CompiledQuery.raw(text, values)) };
        return work(jobsOf(lane, db, now));
      });
    });
  }

  async function addTo(jobs: Jobs<Task>, task: Task, afterMs = 0): Promise<void> {
    const [known, due] = [await jobs.get(task), jobs.now + afterMs];
    if (due < (known?.due ?? Infinity)) await jobs.put({ tries: 0, ...known, task, due });
  }
  const add = (task: Task, afterMs?: number): Promise<void> =>
    inLane(laneOf(task), (jobs) => addTo(jobs, task, afterMs));

  return {
    leaseMs,
    add,
    take: (lane, most) =>
      inLane(lane, async (jobs) => {
        const leases: Lease<Task>[] = [];
        for (const name of queuesOf(lane)) {
          const batchSize = most - leases.length;
          const due = batchSize > 0 ? await boss.fetch<Job<Task>>(name, { batchSize, db: jobs.db }) : [];
          for (const { task, tries, lease } of due.map(({ data }) => data))
            leases.push({ id: randomUUID(), task, tries, isTakenOver: lease !== undefined });
        }
        for (const { id, task, tries } of leases) await jobs.put({ task, tries, due: null, lease: id });
        return leases;
      }),
    async renew(leases) {
      for (const lane of new Set(leases.map(({ task }) => laneOf(task))))
        await inLane(lane, async (jobs) => {
          for (const { id, task } of leases.filter((lease) => laneOf(lease.task) === lane)) {
            const job = await jobs.get(task);
            if (job?.lease === id) await jobs.put(job);
          }
        });
    },
    finish: ({ id, task }, next) =>
      inLane(laneOf(task), async (jobs) => {
        const job = await jobs.get(task);
        if (job?.lease !== id) return addTo(jobs, task);
        const due = Math.min(job.due ?? Infinity, jobs.now + (next?.afterMs ?? Infinity));
        return due === Infinity ? jobs.remove(task) : jobs.put({ task: job.task, tries: next?.tries ?? 0, due });
      }),
    backlog: (lane) => boss.getQueueSize(queuesOf(lane)[0]),
    // Release 0.1 gave each lane a queue of the same name.
    async reroute(lane) {
      if (!(await boss.getQueue(lane))) return;
      await boss.expire();
      const jobs = await boss.fetch<{ task: Task }>(lane, { batchSize: ALL_JOBS, ignoreStartAfter: true });
      for (const { id, data } of jobs) {
        await add(data.task);
        await boss.deleteJob(lane, id);
      }
    },
    close: () => boss.stop({ graceful: false }),
  };
}
