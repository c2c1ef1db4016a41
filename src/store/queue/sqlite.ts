import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Database } from '../ledger/backend.ts';
import type { Queue, QueueOptions } from './queue.ts';

// One row a task. `due` is null while it runs with no further run asked for, and `lease_end` is 0 while nobody holds it.
const DEFINITIONS = [
  `create table if not exists headlock_tasks (key text primary key, lane text not null, task text not null,
    due integer, tries integer not null default 0, lease text, lease_end integer not null default 0) strict`,
  'create index if not exists headlock_tasks_due on headlock_tasks (lane, due)',
];

export async function sqliteQueue<Task>(db: Database, options: QueueOptions<Task>): Promise<Queue<Task>> {
  const { laneOf, keyOf, leaseMs } = options;
  for (const statement of DEFINITIONS) await sql.raw(statement).execute(db);
  const isDueOrLeased = (now: number): unknown => sql`(due is null or due <= ${now} or lease is not null)`;

  async function add(task: Task, afterMs = 0, session = db): Promise<void> {
    await sql`insert into headlock_tasks (key, lane, task, due)
      values (${keyOf(task)}, ${laneOf(task)}, ${JSON.stringify(task)}, ${Math.ceil(Date.now() + afterMs)})
      on conflict (key) do update set due = excluded.due, task = excluded.task
      where due is null or due > excluded.due`.execute(session);
  }

  return {
    leaseMs,
    add: (task, afterMs) => add(task, afterMs),
    async take(lane, most) {
      const [fresh, takenOver, now] = [randomUUID(), randomUUID(), Date.now()];
      const { rows } = await sql<{ task: string; tries: number; lease: string }>`
        update headlock_tasks
        set due = null, lease = iif(lease is null, ${fresh}, ${takenOver}), lease_end = ${now + leaseMs} where key in (
          select key from headlock_tasks where lane = ${lane} and lease_end < ${now} and ${isDueOrLeased(now)}
          order by due limit ${most})
        returning task, tries, lease`.execute(db);
      return rows.map(({ task, tries, lease: id }) => ({
        id,
        task: JSON.parse(task) as Task,
        tries,
        isTakenOver: id === takenOver,
      }));
    },
    async renew(leases) {
      await sql`update headlock_tasks set lease_end = ${Date.now() + leaseMs}
        where lease in (select value from json_each(${JSON.stringify(leases.map(({ id }) => id))}))
        and key in (select value from json_each(${JSON.stringify(leases.map(({ task }) => keyOf(task)))}))`.execute(db);
    },
    async finish({ id, task }, next) {
      const isHeld = sql`key = ${keyOf(task)} and lease = ${id}`;
      const ended = !next && (await sql`delete from headlock_tasks where ${isHeld} and due is null`.execute(db));
      if (ended && ended.numAffectedRows) return;
      const due = next ? Math.ceil(Date.now() + next.afterMs) : Number.MAX_SAFE_INTEGER;
      const released = await sql`update headlock_tasks
        set lease = null, lease_end = 0, due = min(coalesce(due, ${due}), ${due}), tries = ${next?.tries ?? 0}
        where ${isHeld}`.execute(db);
      if (!released.numAffectedRows) await add(task);
    },
    async backlog(lane) {
      const counted = sql<{ count: number }>`
        select count(*) as count from headlock_tasks where lane = ${lane} and ${isDueOrLeased(Date.now())}`;
      return (await counted.execute(db)).rows[0]?.count ?? 0;
    },
    reroute: (lane) =>
      db.transaction().execute(async (transaction) => {
        const removed = sql<{ task: string }>`delete from headlock_tasks where lane = ${lane} returning task`;
        for (const { task } of (await removed.execute(transaction)).rows)
          await add(JSON.parse(task) as Task, 0, transaction);
      }),
    close: () => Promise.resolve(),
  };
}
