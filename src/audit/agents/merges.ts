// Every audited merge with its outcome and its agent: what `trust`, the audit's reports and the summary read.
import type { Revert } from '../../core/audit/finding.ts';
import type { Repositories } from '../../gate/ledger/repositories.ts';
import { RECEIPT } from '../../gate/merge/records.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { Filter } from '../../store/ledger/read.ts';
import { type FindingEntry, findingKind, revertKind } from '../findings.ts';
import { attribute, byRecords } from './attribution.ts';
import { type ClaimEntry, ClaimIndex } from './clues.ts';
import { distinctMerges } from './distinct.ts';
import { receiptClaims } from './receipts.ts';
import { recordKind } from './records.ts';
import { type AttributedMerge, outcomeOf } from './stats.ts';

/** A merge, and what the ledger holds of it. */
export interface KnownMerge {
  readonly merge: AttributedMerge;
  readonly home: string;
  /** The ledger position of its finding, or else of its first record. */
  readonly seq: number;
  readonly commit: string | null;
  /** Null if only a record mentions the merge. Its outcome is then unknown. */
  readonly finding: FindingEntry | null;
  readonly revertedBy: Revert | null;
}

export interface MergeSources {
  /** Which entries to read. Default: all. */
  readonly filter?: Pick<Filter, 'seq' | 'upTo'>;
  /** The findings to use, instead of all those in the ledger. */
  readonly findings?: Iterable<FindingEntry>;
}

/** Oldest first. */
export async function knownMerges(
  ledger: Entries,
  repositories: Repositories,
  { filter, findings }: MergeSources = {},
): Promise<KnownMerge[]> {
  const records = new ClaimIndex(repositories);
  for await (const record of ledger.entries(recordKind, filter)) records.add(record);
  const receiptsOf = await receiptClaims(ledger.entries(RECEIPT, filter));
  const reverts = new Map<string, Revert>();
  for await (const { repo, number, body } of ledger.entries(revertKind, filter))
    reverts.set(`${repositories.homeOf(repo)} ${number}`, body);
  const merges = await distinctMerges(
    findings ?? (ledger.entries(findingKind, filter) as AsyncIterable<FindingEntry>),
    repositories,
  );

  // Whether a record's time fits one merge alone is known only after all were seen.
  const mergesNear = new Map<ClaimEntry, number>();
  const withClues = merges.map((merge) => {
    const { number, body } = merge.finding;
    const named = records.naming(merge.homes, number, body.mergeCommit);
    const nearby = named.length > 0 ? [] : records.near(merge.homes, body.mergedAt);
    for (const entry of nearby) mergesNear.set(entry, (mergesNear.get(entry) ?? 0) + 1);
    return { merge, named, nearby };
  });
  const audited = withClues.map(({ merge, named, nearby }): KnownMerge => {
    const { finding, home, homes } = merge;
    const { seq, number, body } = finding;
    const attribution = attribute(body, {
      receipts: receiptsOf(merge),
      records: named,
      nearby: nearby.map((entry) => entry.body),
      isCrowded: nearby.some((entry) => mergesNear.get(entry) !== 1),
    });
    const [revertedBy = null] = homes.flatMap((each) => reverts.get(`${each} ${number}`) ?? []);
    const accounts = [body.author.login, body.mergedBy].flatMap((login) => login?.toLowerCase() ?? []);
    const outcome = outcomeOf(body.finding, revertedBy !== null);
    const facts = { repo: repositories.labelOf(home), number, mergedAt: body.mergedAt, accounts, outcome, attribution };
    return { merge: facts, home, seq, commit: body.mergeCommit, finding, revertedBy };
  });
  const unaudited = records.unmet().flatMap((claims) => unauditedMerge(claims, repositories));
  return [...audited, ...unaudited].sort(
    (a, b) => Date.parse(a.merge.mergedAt) - Date.parse(b.merge.mergedAt) || a.seq - b.seq,
  );
}

function unauditedMerge(claims: readonly ClaimEntry[], repositories: Repositories): KnownMerge[] {
  const attribution = byRecords(claims.map(({ body }) => body));
  return claims.slice(0, 1).map(({ seq, repo, number, at, body, holders: [key] }) => ({
    merge: {
      repo: key ? repositories.labelOf(key) : repo,
      number,
      mergedAt: at,
      outcome: 'unknown',
      accounts: [],
      attribution,
    },
    home: key ?? repo.toLowerCase(),
    seq,
    commit: body.commit,
    finding: null,
    revertedBy: null,
  }));
}
