// The ledger's record of audits. An entry's `repo` is the repository's URL.
import { MergeFinding, Revert } from '../../core/audit/finding.ts';
import { defineKind, type Entry } from '../../ledger/entry.ts';
import type { Entries } from '../../ledger/ledger.ts';
import type { Filter } from '../../ledger/read.ts';

/** `at` is the time of the merge. A merge gets another entry only when an unknown finding changes. */
export const findingKind = defineKind('finding', MergeFinding);

/** `number` is the merge that was taken back, and `at` the time of the revert. */
export const revertKind = defineKind('revert', Revert);

export type FindingEntry = Entry<'finding', MergeFinding> & { readonly number: number };

/** The finding that stands for each merge, streamed in the ledger's order. `since` and `until` bound the merge's time. */
export function latestFindings(
  ledger: Entries,
  filter: Pick<Filter, 'repo' | 'number' | 'since' | 'until'> = {},
): AsyncGenerator<FindingEntry> {
  return ledger.entries(findingKind, { ...filter, latestPerChange: true }) as AsyncGenerator<FindingEntry>;
}

/** What took each reverted merge back, by the merge's number. */
export async function revertsOf(ledger: Entries, repo: string): Promise<Map<number, Revert>> {
  const reverts = new Map<number, Revert>();
  for await (const { number, body } of ledger.entries(revertKind, { repo }))
    if (number !== null) reverts.set(number, body);
  return reverts;
}
