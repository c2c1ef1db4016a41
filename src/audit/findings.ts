// The ledger's record of audits. An entry's `repo` is the repository's key or, in release 0.1, its URL.
import * as z from 'zod';
import { Cause, DirectPush, MergeFinding, Revert } from '../core/audit/finding.ts';
import { EvidenceSchema } from '../core/evidence/evidence.ts';
import { Instant } from '../core/time.ts';
import { withCapabilities } from '../forges/table.ts';
import { defineKind, type Entry } from '../store/ledger/entry.ts';
import type { Entries } from '../store/ledger/ledger.ts';

/** `at` is the time of the merge. A merge gets another entry only when reading it again changes the finding. */
export const findingKind = defineKind('finding', MergeFinding);

/** `number` is the merge that was reverted, and `at` the time of the revert. */
export const revertKind = defineKind('revert', Revert);

/** `at` is the commit's own date, moved up to the earliest time at which it can have arrived. */
export const pushKind = defineKind('direct-push', DirectPush);

const Stored = z.object({
  evidence: EvidenceSchema.transform(withCapabilities),
  /** The time to rewind it to. Null for a receipt's evidence, which was read at the merge. */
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

export type FindingEntry = Entry<'finding', MergeFinding> & { readonly number: number };

/**
 * Of two findings for one merge, the later counts. But a breach found under another repository name is never dropped.
 */
export function currentFinding(one: FindingEntry | undefined, other: FindingEntry): FindingEntry {
  if (!one) return other;
  const [earlier, later] = one.seq < other.seq ? [one, other] : [other, one];
  const isBreachLost = earlier.body.finding === 'premature' && later.body.finding !== 'premature';
  return isBreachLost && earlier.repo !== later.repo ? earlier : later;
}

/** The current finding for each merge of one repository, whose entries are filed under the names in `repo`. */
export async function listFindings(ledger: Entries, repo: readonly string[], upTo?: number): Promise<FindingEntry[]> {
  const current = new Map<number, FindingEntry>();
  for await (const entry of ledger.entries(findingKind, { repo, upTo }) as AsyncGenerator<FindingEntry>)
    current.set(entry.number, currentFinding(current.get(entry.number), entry));
  return [...current.values()];
}
