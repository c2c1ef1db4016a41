// pg-boss's `stately` policy keeps at most one waiting and one running job a key, across every replica.
// Release 10 cannot renew a job or bring one forward, so those are statements on its job table.
import { sql } from 'kysely';
import PgBoss from 'pg-boss';
import type { Backend } from '../../store/ledger/backend.ts';
import { keyOf, LANE_OF, LANES, type Lease, type Queue, type Task } from './queue.ts';

const SCHEMA = 'headlock_work';
const JOBS = sql.table(`${SCHEMA}.job`);
/** Only a worker that died uses up one of these. */
const RETRY_LIMIT = 1000;

export async function postgresQueue(
  backend: Backend,
  url: string,
  leaseMs: number,
  onError: (error: unknown) => void,
): Promise<Queue> {
  const { db } = backend;
  const pooling = { connectionString: url, max: 4, connectionTimeoutMillis: 10_000, query_timeout: 30_000 };
  const boss = new PgBoss({ ...pooling, schema: SCHEMA, schedule: false, application_name: 'headlock' });
  boss.on('error', onError);
  await backend.exclusive(async () => {
    await boss.start();
    for (const name of LANES) await boss.createQueue(name, { name, policy: 'stately' });
  });
  const waiting = (task: Task): unknown =>
    sql`name = ${LANE_OF[task.kind]} and policy = 'stately' and state = 'created'
      and coalesce(singleton_key, '') = ${keyOf(task)}`;
  // A job keeps its id when it is handed to another worker, so the count of its retries tells the holders apart.
  const held = ({ id, task }: Lease): unknown => {
    const [job, retries] = id.split(' ');
    return sql`(name = ${LANE_OF[task.kind]} and id = ${job} and retry_count = ${retries} and state = 'active')`;
  };

  async function add(task: Task, afterMs = 0, tries = 0): Promise<void> {
    const startAfter = `${Math.ceil(afterMs)} milliseconds`;
    const options = { singletonKey: keyOf(task), startAfter, expireInSeconds: leaseMs / 1000, retryLimit: RETRY_LIMIT };
    if (await boss.send(LANE_OF[task.kind], { task, tries }, options)) return;
    const due = sql`now() + ${startAfter}::interval`;
    await sql`update ${JOBS} set start_after = ${due}, created_on = now()
      where ${waiting(task)} and start_after > ${due}`.execute(db);
  }

  return {
    leaseMs,
    add,
    async take(lane, most) {
      // A fetch gives nothing at all if it meets a job whose key is running. Those are put off for a moment.
      await sql`update ${JOBS} job set start_after = now() + interval '200 milliseconds'
        from ${JOBS} running
        where job.name = ${lane} and job.state < 'active' and job.start_after <= now() + interval '50 milliseconds'
        and running.name = ${lane} and running.state = 'active' and running.singleton_key = job.singleton_key`.execute(
        db,
      );
      const jobs = await boss.fetch<Pick<Lease, 'task' | 'tries'>>(lane, { batchSize: most, includeMetadata: true });
      return jobs.map(({ id, retryCount, data }) => ({ id: `${id} ${retryCount}`, ...data }));
    },
    async renew(leases) {
      if (leases.length > 0)
        await sql`update ${JOBS} set started_on = now() where ${sql.join(leases.map(held), sql` or `)}`.execute(db);
      await boss.expire();
    },
    async finish(lease, again) {
      if (again) await add(lease.task, again.afterMs, again.tries);
      const ended = await sql`delete from ${JOBS} where ${held(lease)}`.execute(db);
      if (!ended.numAffectedRows) await add(lease.task);
    },
    async backlog(lane) {
      const counted = sql<{ count: number }>`select count(distinct singleton_key) as count from ${JOBS}
        where name = ${lane} and state <= 'active' and start_after <= now() + interval '200 milliseconds'`;
      return (await counted.execute(db)).rows[0]?.count ?? 0;
    },
    close: () => boss.stop({ graceful: false }),
  };
}
