// The ledger's record of audits. An entry's `repo` is the repository's URL.
import * as z from 'zod';
import { Cause, DirectPush, MergeFinding, Revert } from '../core/audit/finding.ts';
import { EvidenceSchema } from '../core/evidence/evidence.ts';
import { Instant } from '../core/time.ts';
import { repoUrl, type Site } from '../forges/site.ts';
import { withCapabilities } from '../forges/table.ts';
import { defineKind, type Entry } from '../store/ledger/entry.ts';
import type { Entries } from '../store/ledger/ledger.ts';

/** `at` is the time of the merge. A merge gets another entry only when reading it again changes the finding. */
export const findingKind = defineKind('finding', MergeFinding);

/** `number` is the merge that was taken back, and `at` the time of the revert. */
export const revertKind = defineKind('revert', Revert);

/** `at` is the commit's own date, moved up to the earliest time at which it can have arrived. */
export const pushKind = defineKind('direct-push', DirectPush);

const Stored = z.object({
  evidence: EvidenceSchema.transform(withCapabilities),
  /** The moment to rewind it to. Null for a receipt's, which is of that moment already. */
  asOf: Instant.nullable(),
  /** Why the head's verdict may not hold for what landed. */
  doubt: Cause.nullable(),
  /** What its collectors were asked for. */
  collected: z.array(z.string()),
});
export type Stored = z.infer<typeof Stored>;

/** What a backtest decides on. `at` is the time of the merge. */
export const evidenceKind = defineKind('merge-evidence', Stored);

const Mark = z.object({
  since: Instant,
  listedTo: Instant,
  walked: z.object({ since: Instant, tip: z.string() }).nullable(),
});
export type Mark = z.infer<typeof Mark>;

/**
 * How far a repository is audited: each merge from `since` on that was last updated before `listedTo` has a finding,
 * and the default branch was searched for direct pushes as `walked` says.
 */
export const markKind = defineKind('audit-mark', Mark);

/** Forges ignore letter case, so two spellings must share one record. */
export function auditedRepo(site: Site): string {
  return repoUrl(site).toLowerCase();
}

export type FindingEntry = Entry<'finding', MergeFinding> & { readonly number: number };

/** The finding that stands for each merge, of one repository or of all, streamed in the ledger's order. */
export function latestFindings(ledger: Entries, repo?: string): AsyncGenerator<FindingEntry> {
  return ledger.entries(findingKind, { repo, latestPerChange: true }) as AsyncGenerator<FindingEntry>;
}

export async function listFindings(ledger: Entries, repo: string): Promise<FindingEntry[]> {
  const entries: FindingEntry[] = [];
  for await (const entry of latestFindings(ledger, repo)) entries.push(entry);
  return entries;
}

/** What took each reverted merge back, by the merge's number. */
export async function revertsOf(ledger: Entries, repo: string): Promise<Map<number, Revert>> {
  const reverts = new Map<number, Revert>();
  for await (const { number, body } of ledger.entries(revertKind, { repo }))
    if (number !== null) reverts.set(number, body);
  return reverts;
}
