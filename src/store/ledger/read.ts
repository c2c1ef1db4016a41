import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type AliasedRawBuilder,
  type Expression,
  type ExpressionBuilder,
  type SelectQueryBuilder,
  type SqlBool,
  sql,
} from 'kysely';
import type { Instant } from '../../core/time.ts';
import { isIntact } from '../signing/chain.ts';
import { DamagedLedger, type Database, type Session, type Tables } from './backend.ts';
import { linkOf, type Row, storedTime } from './entry.ts';
import { readEnds } from './schema.ts';
import { decoded, textColumn } from './text.ts';

type OneOrMore<T> = T | readonly T[];

export interface Filter {
  readonly seq?: OneOrMore<number>;
  /** Only later entries than this one. */
  readonly after?: number;
  /** As the ledger stood when this was its last entry. */
  readonly upTo?: number;
  readonly repo?: OneOrMore<string>;
  readonly number?: number;
  readonly key?: string;
  /** From this time on. */
  readonly since?: Instant;
  /** Before this time. */
  readonly until?: Instant;
  /** Only each pull request's last entry among the kinds asked for. */
  readonly latestPerChange?: boolean;
  /** By place in the chain. The default is oldest first. */
  readonly newestFirst?: boolean;
  readonly limit?: number;
}

export interface Query extends Filter {
  /** Every kind, when absent. */
  readonly kinds?: readonly string[];
}

type Selection = SelectQueryBuilder<Tables, 'headlock_entries', object>;

const PAGE_ROWS = 2000;
const BATCH_BYTES = 256 * 1024;

/** Rows as they stood at the call, each checked against its own hash. */
export async function* intactRows(session: Session, query: Query): AsyncGenerator<Row> {
  const { last } = await readEnds(session);
  for await (const row of rawRows(session, query, Math.min(last.seq, query.upTo ?? last.seq))) {
    if (!isIntact(linkOf(row))) throw new DamagedLedger(session.name, `entry ${row.seq} does not match its hash`);
    yield row;
  }
}

/** Holds no cursor or lock between batches. Sizes come first, so that large bodies make for short batches. */
export async function* rawRows(session: Session, query: Query, upTo: number): AsyncGenerator<Row> {
  const text = <Name extends string>(name: Name): AliasedRawBuilder<string, Name> => textColumn(session, name, name);
  const columns = [
    'seq',
    text('at'),
    text('kind'),
    text('repo'),
    'number',
    text('key'),
    text('body'),
    text('prev'),
    text('hash'),
  ] as const;
  const ordered = matching(session.db, query, upTo).orderBy('seq', query.newestFirst ? 'desc' : 'asc');
  // One upper bound only: given two, SQLite may start its scan at the wrong one.
  let rest = ordered.where('seq', '<=', upTo);
  for (let wanted = query.limit ?? Number.POSITIVE_INFINITY; wanted > 0; wanted -= PAGE_ROWS) {
    const sizes = await rest
      .select(['seq', sql<number>`octet_length(body)`.as('bytes')])
      .limit(Math.min(wanted, PAGE_ROWS))
      .execute();
    for (const { low, high } of batchesOf(sizes)) {
      const rows = await ordered.select(columns).where('seq', '>=', low).where('seq', '<=', high).execute();
      yield* rows.map(decoded);
      // SQLite answers at once, so a long read would keep a server from all else.
      await nextTurn();
    }
    const end = sizes[PAGE_ROWS - 1];
    if (!end) return;
    rest = query.newestFirst
      ? ordered.where('seq', '<', end.seq)
      : ordered.where('seq', '>', end.seq).where('seq', '<=', upTo);
  }
}

export async function countRows(db: Database, query: Omit<Query, 'upTo'>): Promise<number> {
  const counted = matching(db, query, Number.MAX_SAFE_INTEGER).select(db.fn.countAll<number>().as('count'));
  return (await counted.executeTakeFirstOrThrow()).count;
}

/** Steps from each value to the next, where `group by` would read every entry. */
export async function knownRepositories(session: Session): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`
    with recursive known (repo) as (
      select min(repo) from headlock_entries
      union all
      select (select min(repo) from headlock_entries where repo > known.repo) from known where known.repo is not null)
    select ${textColumn(session, 'repo', 'name')} from known where repo is not null`.execute(session.db);
  return rows.map((row) => decoded(row).name).toSorted();
}

function matching(db: Database, query: Query, upTo: number): Selection {
  let selection: Selection = db.selectFrom('headlock_entries');
  if (query.kinds) selection = selection.where(isOneOf('kind', query.kinds));
  for (const column of ['seq', 'repo', 'number', 'key'] as const) {
    const value = query[column];
    if (value !== undefined) selection = selection.where(isOneOf(column, [value].flat()));
  }
  if (query.after !== undefined) selection = selection.where('seq', '>', query.after);
  if (query.since) selection = selection.where('at', '>=', storedTime(query.since));
  if (query.until) selection = selection.where('at', '<', storedTime(query.until));
  if (!query.latestPerChange) return selection;
  return selection.where('number', 'is not', null).where((entry) => isLatest(entry, query.kinds, upTo));
}

function isLatest(
  entry: ExpressionBuilder<Tables, 'headlock_entries'>,
  kinds: Query['kinds'],
  upTo: number,
): Expression<SqlBool> {
  const later = entry
    .selectFrom('headlock_entries as later')
    .select('later.seq')
    .whereRef('later.repo', '=', 'headlock_entries.repo')
    .whereRef('later.number', '=', 'headlock_entries.number')
    .whereRef('later.seq', '>', 'headlock_entries.seq')
    .where('later.seq', '<=', upTo);
  return entry.not(entry.exists(kinds ? later.where(isOneOf('later.kind', kinds)) : later));
}

function isOneOf(column: string, values: readonly (string | number)[]): Expression<SqlBool> {
  return values.length > 0 ? sql`${sql.ref(column)} in (${sql.join(values)})` : sql`1 = 0`;
}

function batchesOf(sizes: readonly { seq: number; bytes: number }[]): { low: number; high: number }[] {
  const batches: { low: number; high: number; bytes: number }[] = [];
  for (const { seq, bytes } of sizes) {
    const open = batches.at(-1);
    if (open && open.bytes + bytes <= BATCH_BYTES) {
      open.low = Math.min(open.low, seq);
      open.high = Math.max(open.high, seq);
      open.bytes += bytes;
    } else batches.push({ low: seq, high: seq, bytes });
  }
  return batches;
}
