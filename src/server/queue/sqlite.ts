import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Store } from '../store/tables.ts';
import { keyOf, LANE_OF, type Queue, type Task } from './queue.ts';

// One row a task. `due` is null while it runs with nothing more owed, and `lease_end` is 0 while nobody holds it.
const DEFINITIONS = [
  `create table if not exists headlock_tasks (key text primary key, lane text not null, task text not null,
    due integer, tries integer not null default 0, lease text, lease_end integer not null default 0) strict`,
  'create index if not exists headlock_tasks_due on headlock_tasks (lane, due)',
];

export async function sqliteQueue(db: Store, leaseMs: number): Promise<Queue> {
  for (const statement of DEFINITIONS) await sql.raw(statement).execute(db);
  const isOwed = (now: number): unknown => sql`(due is null or due <= ${now} or lease is not null)`;

  async function add(task: Task, afterMs = 0): Promise<void> {
    await sql`insert into headlock_tasks (key, lane, task, due)
      values (${keyOf(task)}, ${LANE_OF[task.kind]}, ${JSON.stringify(task)}, ${Math.ceil(Date.now() + afterMs)})
      on conflict (key) do update set due = excluded.due where due is null or due > excluded.due`.execute(db);
  }

  return {
    leaseMs,
    add,
    async take(lane, most) {
      const [id, now] = [randomUUID(), Date.now()];
      const { rows } = await sql<{ task: string; tries: number }>`
        update headlock_tasks set due = null, lease = ${id}, lease_end = ${now + leaseMs} where key in (
          select key from headlock_tasks where lane = ${lane} and lease_end < ${now} and ${isOwed(now)}
          order by due limit ${most})
        returning task, tries`.execute(db);
      return rows.map(({ task, tries }) => ({ id, task: JSON.parse(task) as Task, tries }));
    },
    async renew(leases) {
      await sql`update headlock_tasks set lease_end = ${Date.now() + leaseMs}
        where lease in (select value from json_each(${JSON.stringify(leases.map(({ id }) => id))}))
        and key in (select value from json_each(${JSON.stringify(leases.map(({ task }) => keyOf(task)))}))`.execute(db);
    },
    async finish({ id, task }, again) {
      const isHeld = sql`key = ${keyOf(task)} and lease = ${id}`;
      const ended = !again && (await sql`delete from headlock_tasks where ${isHeld} and due is null`.execute(db));
      if (ended && ended.numAffectedRows) return;
      const due = again ? Math.ceil(Date.now() + again.afterMs) : Number.MAX_SAFE_INTEGER;
      const released = await sql`update headlock_tasks
        set lease = null, lease_end = 0, due = min(coalesce(due, ${due}), ${due}), tries = ${again?.tries ?? 0}
        where ${isHeld}`.execute(db);
      if (!released.numAffectedRows) await add(task);
    },
    async backlog(lane) {
      const counted = sql<{ count: number }>`
        select count(*) as count from headlock_tasks where lane = ${lane} and ${isOwed(Date.now())}`;
      return (await counted.execute(db)).rows[0]?.count ?? 0;
    },
    close: () => Promise.resolve(),
  };
}
