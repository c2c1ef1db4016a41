import { sha256 } from '../../core/digest.ts';
import type { Session } from '../../store/ledger/backend.ts';
import type { Ledger } from '../../store/ledger/ledger.ts';
import { decoded, textColumn } from '../../store/ledger/text.ts';
import type { Fault } from '../../store/ledger/verify.ts';
import { countedUpTo } from './index.ts';
import { COLUMNS, type SummaryDatabase, type SummaryTables } from './tables.ts';
import { withScratchSummary } from './update.ts';

const DERIVED = ['headlock_summary_clues', 'headlock_summary_merges', 'headlock_summary_counts'] as const;

/** Recomputes the summary from the entries. An outdated summary, which no reader would use, is not a fault. */
export async function summaryFault(ledger: Ledger): Promise<Fault | null> {
  for (;;) {
    const counted = await countedUpTo(ledger, ledger);
    if (counted === null) return null;
    const present = await ledger.backend.tableNames(ledger.backend.db);
    const stored =
      DERIVED.every((table) => present.includes(table)) &&
      (await readDigest(ledger.database<SummaryTables>(), ledger.backend));
    // Another process added to it meanwhile.
    if (counted !== (await countedUpTo(ledger, ledger))) continue;
    if (stored === (await withScratchSummary(ledger, counted, (db) => readDigest(db, { dialect: 'sqlite' }))))
      return null;
    const message = 'The summary of merges does not follow from the entries. To rebuild it: headlock ledger rebuild';
    return { seq: null, code: 'summary-differs', message };
  }
}

async function readDigest(db: SummaryDatabase, session: Pick<Session, 'dialect'>): Promise<string> {
  const digests: string[] = [];
  for (const table of DERIVED) {
    const columns = Object.entries(COLUMNS[table]).map(([name, type]) =>
      type === 'text' ? textColumn(session, name, name) : db.dynamic.ref(name),
    );
    const rows: object[] = await db.selectFrom(table).select(columns).execute();
    digests.push(
      sha256(
        rows
          .map((row) => JSON.stringify(decoded(row)))
          .sort()
          .join(),
      ),
    );
  }
  return digests.join();
}
