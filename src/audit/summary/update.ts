// Making the summary, and adding to it what is new.
import { type Expression, type SqlBool, sql } from 'kysely';
import { attachmentKind, nameKind, namesOfRepo, Repositories } from '../../gate/ledger/repositories.ts';
import type { Entries, Ledger } from '../../store/ledger/ledger.ts';
import type { ChainHead } from '../../store/signing/chain.ts';
import { knownMerges } from '../agents/merges.ts';
import { recordKind } from '../agents/records.ts';
import { findingKind } from '../findings.ts';
import { type Clue, cluesIn, type MergeRow, recount, rowOf, storeRows } from './rows.ts';
import { strandedIn, strandedNow } from './stranded.ts';
import { createEmptyTables, DAY_MS, type SummaryDatabase, type SummaryTables, VERSION } from './tables.ts';

/**
 * Past this many entries to read again, rebuilding the summary is quicker, and keeps the ledger locked for less time.
 */
const MOST_TO_REREAD = 5000;

/** `countedIn` says, under the lock, how far the stored summary has come. */
export async function updateSummary(
  ledger: Ledger,
  counted: number | null,
  countedIn: (transaction: Entries) => Promise<number | null>,
): Promise<void> {
  const isAdded =
    counted !== null &&
    (await ledger.exclusive(async (transaction) => {
      const after = await countedIn(transaction);
      return after !== null && addNewEntries(transaction, after);
    }));
  if (!isAdded) await rebuildSummary(ledger);
}

/** It reads without the lock. What is appended meanwhile is added by the next reader. */
export async function rebuildSummary(ledger: Ledger): Promise<ChainHead> {
  const head = await ledger.head();
  const store = await summarize(ledger, head.seq);
  await ledger.exclusive(async (transaction) => {
    const db = transaction.database<SummaryTables>();
    await store(db);
    await db
      .insertInto('headlock_summary')
      .values({ version: VERSION, ...head })
      .execute();
    // Without statistics, PostgreSQL would scan a table that was just filled.
    if (ledger.backend.dialect === 'postgres')
      await sql`analyze headlock_summary_clues, headlock_summary_merges, headlock_summary_counts`.execute(db);
  });
  return head;
}

export async function withScratchSummary<T>(
  ledger: Entries,
  upTo: number,
  read: (summary: SummaryDatabase) => Promise<T>,
): Promise<T> {
  const store = await summarize(ledger, upTo);
  const db = (await import('../../store/ledger/sqlite.ts')).scratchDatabase<SummaryTables>();
  try {
    await store(db);
    return await read(db);
  } finally {
    await db.destroy();
  }
}

async function summarize(ledger: Entries, upTo: number): Promise<(db: SummaryDatabase) => Promise<void>> {
  const filter = { upTo };
  const repositories = await Repositories.read(ledger, filter);
  const known = await knownMerges(ledger, repositories, { filter });
  const stranded = await strandedIn(ledger, repositories, new Set(known.map(({ home }) => home)), upTo);
  const merges = known.map((merge) => rowOf(merge, stranded));
  const clues = await cluesIn(ledger, filter);
  return async (db) => {
    await createEmptyTables(db);
    await storeRows(db, clues, merges);
    await recount(db);
  };
}

/** Recomputes each merge that a new entry may affect. False, with nothing changed, if there are too many. */
async function addNewEntries(ledger: Entries, after: number): Promise<boolean> {
  const db = ledger.database<SummaryTables>();
  const fresh = await cluesIn(ledger, { after, limit: MOST_TO_REREAD + 1 });
  const repositories = await Repositories.read(ledger);
  if (fresh.length > MOST_TO_REREAD || (await movesOlderEntries(ledger, repositories, after))) return false;
  const audited = (await ledger.list(findingKind, { after })).map(({ repo }) => repositories.homeOf(repo));
  const { stranded, numbers: rerouted } = await strandedNow(ledger, repositories, new Set(audited));

  const related = async (
    column: 'number' | 'sha' | 'period',
    values: readonly (string | number | null)[],
  ): Promise<Clue[]> => {
    const stored = db.selectFrom('headlock_summary_clues').selectAll().where(isAmong(column, values));
    const wanted = new Set(values.filter((value) => value !== null));
    return [...(await stored.execute()), ...fresh.filter((clue) => wanted.has(clue[column] ?? ''))];
  };
  const around = (clues: readonly Clue[], steps: number[]): number[] =>
    clues.flatMap(({ period }) => (period === null ? [] : steps.map((step) => period + step)));
  const shasOf = (clues: readonly Clue[]): (string | null)[] => clues.map(({ sha }) => sha);
  const recordsIn = (clues: readonly Clue[]): Clue[] => clues.filter(({ kind }) => kind === 'record');

  // A record that gives only a time goes to a merge if no other is near it, so it ties its neighbours together.
  const named = [...fresh, ...(await related('sha', shasOf(fresh)))];
  const sameNumber = await related(
    'number',
    named.map(({ number }) => number),
  );
  const timed = recordsIn(await related('period', around(sameNumber.concat(fresh), [-1, 0, 1])));
  const numbers = [...named, ...(await related('period', around(timed, [-1, 0, 1])))]
    .map(({ number }) => number)
    .concat(rerouted);
  const due = [...fresh, ...(await related('number', numbers))];
  // Their attribution rests on the records that fit them, and on the other merges that those records fit.
  const records = recordsIn(await related('period', around(due, [-1, 0, 1])));
  const rivals = [...(await related('sha', shasOf(due))), ...(await related('period', around(records, [-1, 0, 1])))];
  const context = [
    ...(await related(
      'number',
      rivals.map(({ number }) => number),
    )),
    ...(await related('sha', shasOf(rivals))),
  ];
  const seq = [...new Set([...due, ...records, ...rivals, ...context].map((clue) => clue.seq))];
  if (seq.length > MOST_TO_REREAD) return false;

  const [dueNumbers, dueShas] = [new Set(numbers), new Set(shasOf(due))];
  const isDue = ({ number, sha }: MergeRow): boolean => (number === null ? dueShas.has(sha) : dueNumbers.has(number));
  const rows = (await knownMerges(ledger, repositories, { filter: { seq } }))
    .map((merge) => rowOf(merge, stranded))
    .filter(isDue);
  const removed = await db
    .deleteFrom('headlock_summary_merges')
    .where(sql<SqlBool>`${isAmong('number', numbers)} or (number is null and ${isAmong('sha', [...dueShas])})`)
    .returningAll()
    .execute();
  await storeRows(db, fresh, rows);
  for (const day of changedDays(removed, rows)) await recount(db, day);
  await db
    .updateTable('headlock_summary')
    .set(await ledger.head())
    .execute();
  return true;
}

/** A new name or attachment can give older findings and records another home. */
async function movesOlderEntries(ledger: Entries, repositories: Repositories, after: number): Promise<boolean> {
  const sightings = await ledger.list([nameKind, attachmentKind], { after });
  if (sightings.length === 0) return false;
  const urls = sightings.flatMap(({ repo, body }) => [body.url, ...repositories.urlsOf(repo)]);
  const names = new Set(urls.flatMap(namesOfRepo));
  const repo = (await ledger.repositories()).filter((each) => names.has(each.toLowerCase()));
  return (await ledger.list([findingKind, recordKind], { repo, upTo: after, limit: 1 })).length > 0;
}

function changedDays(before: readonly MergeRow[], after: readonly MergeRow[]): Set<number> {
  const textOf = ({ seq, at, home, author, merger, agent, audit }: MergeRow): string =>
    JSON.stringify([seq, at, home, author, merger, agent, audit]);
  const lacking = (rows: readonly MergeRow[], others: readonly MergeRow[]): MergeRow[] => {
    const known = new Set(others.map(textOf));
    return rows.filter((row) => !known.has(textOf(row)));
  };
  return new Set([...lacking(before, after), ...lacking(after, before)].map(({ at }) => Math.trunc(at / DAY_MS)));
}

/** As literals, since a database takes only so many parameters. */
function isAmong(column: string, values: readonly (string | number | null)[]): Expression<SqlBool> {
  const known = [...new Set(values)].flatMap((value) => (value === null ? [] : sql.lit(value)));
  return known.length > 0 ? sql`${sql.ref(column)} in (${sql.join(known)})` : sql`1 = 0`;
}
