// Whether a merge is stranded depends on all the findings of its repository, so they are reread only for a new finding.
import type { Repositories } from '../../gate/ledger/repositories.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { MergeFinding } from '../../core/audit/finding.ts';
import { listFindings } from '../findings.ts';
import { STRANDED, type Stranded, strandedAlarms } from '../stranded.ts';
import type { SummaryTables } from './tables.ts';

export async function strandedIn(
  ledger: Entries,
  repositories: Repositories,
  homes: Iterable<string>,
  upTo?: number,
): Promise<Stranded> {
  const stranded: Stranded = new Map();
  for (const home of homes)
    for (const [id, alarms] of strandedAlarms(home, await listFindings(ledger, repositories.filedUnder(home), upTo)))
      stranded.set(id, alarms);
  return stranded;
}

/**
 * The merges that are stranded now that these homes have new findings, and the numbers of those whose state changed.
 */
export async function strandedNow(
  ledger: Entries,
  repositories: Repositories,
  homes: ReadonlySet<string>,
): Promise<{ stranded: Stranded; numbers: number[] }> {
  const rows = await ledger
    .database<SummaryTables>()
    .selectFrom('headlock_summary_merges')
    .select(['home', 'number', 'noted'])
    .where('noted', 'is not', null)
    .where('audit', 'like', `%"${STRANDED}"%`)
    .execute();
  const [before, stranded]: [Stranded, Stranded] = [new Map(), await strandedIn(ledger, repositories, homes)];
  for (const { home, number, noted } of rows) {
    const alarms = (JSON.parse(noted ?? '') as Pick<MergeFinding, 'alarms'>).alarms.filter(
      ({ alarm }) => alarm === STRANDED,
    );
    before.set(`${home} ${number}`, alarms);
    if (!homes.has(home)) stranded.set(`${home} ${number}`, alarms);
  }
  const changed = [...before.keys(), ...stranded.keys()].filter(
    (id) => before.get(id)?.[0]?.message !== stranded.get(id)?.[0]?.message,
  );
  return { stranded, numbers: changed.map((id) => Number(id.slice(id.lastIndexOf(' ')))) };
}
