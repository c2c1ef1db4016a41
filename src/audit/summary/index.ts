// Opening the summary. Whoever reads it first brings it up to date, so that no figure is ever stale.
import { HeadlockError } from '../../core/errors.ts';
import { DamagedLedger } from '../../store/ledger/backend.ts';
import type { Entries, Ledger } from '../../store/ledger/ledger.ts';
import { SOURCE_KINDS, type SummaryDatabase, type SummaryTables, VERSION } from './tables.ts';
import type { Tables } from '../../store/ledger/backend.ts';

/** Where the ledger cannot be written, the summary is made in memory, which reads every merge. */
export async function withSummary<T>(ledger: Ledger, read: (summary: SummaryDatabase) => Promise<T>): Promise<T> {
  if (await refreshSummary(ledger)) return read(ledger.database<SummaryTables>());
  return (await import('./update.ts')).withScratchSummary(ledger, (await ledger.head()).seq, read);
}

/** False if the summary cannot be written to the ledger. */
export async function refreshSummary(ledger: Ledger): Promise<boolean> {
  const counted = await countedUpTo(ledger, ledger);
  if (counted !== null && !(await hasNews(ledger, counted))) return true;
  const { updateSummary } = await import('./update.ts');
  try {
    await updateSummary(ledger, counted, (transaction) => countedUpTo(ledger, transaction));
    return true;
  } catch (error) {
    if (error instanceof HeadlockError && !(error instanceof DamagedLedger)) return false;
    throw error;
  }
}

/** The last entry that the stored summary counts. Null if there is none, or it is from another release or chain. */
export async function countedUpTo({ backend }: Ledger, entries: Entries): Promise<number | null> {
  if (!(await backend.tableNames(entries.database())).includes('headlock_summary')) return null;
  const state = await entries
    .database<SummaryTables & Tables>()
    .selectFrom('headlock_summary as summary')
    .leftJoin('headlock_entries as entry', 'entry.seq', 'summary.seq')
    .where('version', '=', VERSION)
    .where((row) => row.or([row('summary.seq', '=', 0), row('entry.hash', '=', row.ref('summary.hash'))]))
    .select('summary.seq')
    .executeTakeFirst();
  return state?.seq ?? null;
}

async function hasNews({ backend }: Ledger, counted: number): Promise<boolean> {
  const news = backend.db.selectFrom('headlock_entries').where('kind', 'in', SOURCE_KINDS).where('seq', '>', counted);
  return (await news.select('seq').limit(1).executeTakeFirst()) !== undefined;
}
