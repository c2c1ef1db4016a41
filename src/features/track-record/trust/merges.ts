// Every audited merge with its outcome and its agent: what `trust`, the audit's reports and `track-record` read.
import { attribute, byRecords } from '../../../core/agents/attribution.ts';
import { type AttributedMerge, outcomeOf } from '../../../core/agents/standing.ts';
import { type Instant, isAfter } from '../../../core/time.ts';
import type { Entries } from '../../../store/ledger/ledger.ts';
import { type FindingEntry, latestFindings, revertKind } from '../../../audit/findings.ts';
import { namesOfRepo, recordKind } from '../record/records.ts';
import { type ClaimEntry, ClaimIndex } from './clues.ts';
import { receiptClaims } from './receipts.ts';

export interface Scope {
  /** A repository's URL, or owner/name. */
  readonly repo?: string;
  /** Merges from this time on. */
  readonly since?: Instant;
  /** Merges and reverts before this time. */
  readonly until?: Instant;
}

export interface Merges {
  /** Oldest first. */
  readonly audited: readonly AttributedMerge[];
  /** Merges that only a record tells of. Their outcome is unknown. */
  readonly unaudited: readonly AttributedMerge[];
}

export async function attributedMerges(
  ledger: Entries,
  scope: Scope = {},
  findings: Iterable<FindingEntry> | AsyncIterable<FindingEntry> = latestFindings(ledger),
): Promise<Merges> {
  const records = new ClaimIndex();
  for await (const { repo, number, at, body } of ledger.entries(recordKind)) records.add({ repo, number, at, body });
  const receiptsOf = await receiptClaims(ledger, scope.since);
  const reverted = new Set<string>();
  for await (const { repo, number } of ledger.entries(revertKind, { until: scope.until }))
    reverted.add(`${repo}#${number}`);

  // Whether a record's time fits one merge alone is known only after all were seen. Only those that it fits wait.
  const audited: AttributedMerge[] = [];
  const waiting: (() => void)[] = [];
  const mergesNear = new Map<ClaimEntry, number>();
  // Those out of scope are read too: one of them may be the merge that a record means.
  for await (const finding of findings) {
    const { repo, number, body } = finding;
    const named = records.naming(repo, number, body.mergeCommit);
    const nearby = named.length > 0 ? [] : records.near(repo, body.mergedAt);
    for (const entry of nearby) mergesNear.set(entry, (mergesNear.get(entry) ?? 0) + 1);
    const settle = (): void => {
      const isCrowded = nearby.some((entry) => mergesNear.get(entry) !== 1);
      const clues = {
        receipts: receiptsOf(body),
        records: named,
        nearby: nearby.map((entry) => entry.body),
        isCrowded,
      };
      audited.push({ ...factsOf(finding, reverted.has(`${repo}#${number}`)), attribution: attribute(body, clues) });
    };
    if (nearby.length > 0) waiting.push(settle);
    else settle();
  }
  for (const settle of waiting) settle();

  const inOrder = (merges: AttributedMerge[]): AttributedMerge[] =>
    merges.filter((merge) => isIn(scope, merge)).sort((a, b) => Date.parse(a.mergedAt) - Date.parse(b.mergedAt));
  return { audited: inOrder(audited), unaudited: inOrder(records.unmet().flatMap(unauditedMerge)) };
}

function factsOf({ repo, number, body }: FindingEntry, isReverted: boolean): Omit<AttributedMerge, 'attribution'> {
  const { finding, mergedAt, author, mergedBy } = body;
  const accounts = [author.login, mergedBy].flatMap((login) => login?.toLowerCase() ?? []);
  return { repo, number, mergedAt, accounts, outcome: outcomeOf(finding, isReverted) };
}

function unauditedMerge(claims: readonly ClaimEntry[]): AttributedMerge[] {
  const attribution = byRecords(claims.map(({ body }) => body));
  return claims
    .slice(0, 1)
    .map(({ repo, number, at }) => ({ repo, number, mergedAt: at, outcome: 'unknown', accounts: [], attribution }));
}

function isIn({ repo, since, until }: Scope, merge: AttributedMerge): boolean {
  if ((since && isAfter(since, merge.mergedAt)) || (until && !isAfter(until, merge.mergedAt))) return false;
  return repo === undefined || isSameRepo(repo, merge.repo);
}

/** Either may be a URL or owner/name. */
function isSameRepo(one: string, other: string): boolean {
  return namesOfRepo(one).includes(other.toLowerCase()) || namesOfRepo(other).includes(one.toLowerCase());
}
