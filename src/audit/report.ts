// What the ledger knows of some repositories' merges, as every format of the report shows it.
import type { Attribution } from '../core/agents/attribution.ts';
import { type AttributedMerge, outcomeOf, type Standing, standingsOf } from '../core/agents/standing.ts';
import { type CauseCount, countCauses, countFindings, type FindingCounts } from '../core/audit/counts.ts';
import type { DirectPush, Finding, MergeFinding, Revert } from '../core/audit/finding.ts';
import { doubted, undecidable } from '../core/audit/judge.ts';
import type { Policy } from '../core/policy/policy.ts';
import { loadBetaQuantile } from '../core/statistics/rates.ts';
import { type Instant, instantOf } from '../core/time.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import { attributedMerges } from '../features/track-record/trust/merges.ts';
import { oldestFirst } from './archive.ts';
import { type Backtest, type Trial, tryPolicy } from './backtest.ts';
import { type FindingEntry, listFindings, pushKind, revertsOf } from './findings.ts';
import { strandedAlarms } from './stranded.ts';

export interface AuditedMerge
  extends Omit<
    MergeFinding,
    'trailers' | 'onto' | 'commits' | 'reverts' | 'incomplete' | 'headBranch' | 'defaultBranch'
  > {
  readonly repo: string;
  readonly number: number;
  readonly revertedBy: Revert | null;
  readonly attribution: Attribution;
  /** In a backtest: the finding under the policy then in force. */
  readonly was?: Finding;
  readonly unattended?: boolean;
}

export interface Audit {
  readonly version: 1;
  readonly repositories: readonly string[];
  readonly since: Instant;
  readonly until: Instant;
  readonly counts: FindingCounts;
  readonly causes: readonly CauseCount[];
  /** Oldest first. */
  readonly merges: readonly AuditedMerge[];
  readonly agents: readonly Standing[];
  readonly directPushes: readonly (Omit<DirectPush, 'reverts'> & { readonly repo: string; readonly at: Instant })[];
  readonly backtest: Backtest | null;
  /** The repositories whose audit stopped early. What is reported of them may lack merges. */
  readonly problems: readonly { readonly repo: string; readonly message: string; readonly next: string }[];
}

export interface ReportScope {
  /** As `auditedRepo` names them. */
  readonly repositories: readonly string[];
  readonly since: Instant;
  /** The policy to backtest in each repository. */
  readonly trials?: ReadonlyMap<string, Policy>;
  /** Each repository's, where the caller has just read them. */
  readonly findings?: ReadonlyMap<string, readonly FindingEntry[] | undefined>;
}

const NO_EVIDENCE = undecidable(doubted('unread', 'No evidence of this merge is stored.'));

/** It reads only the ledger. */
export async function auditReport(
  ledger: Entries,
  { repositories, since, trials, findings }: ReportScope,
): Promise<Audit> {
  const merges: AuditedMerge[] = [];
  const outcomes: AttributedMerge[] = [];
  const directPushes: Audit['directPushes'][number][] = [];
  const entriesOf = new Map<string, readonly FindingEntry[]>();
  for (const repo of repositories) entriesOf.set(repo, findings?.get(repo) ?? (await listFindings(ledger, repo)));
  const { audited } = await attributedMerges(ledger, { since }, [...entriesOf.values()].flat());
  const attributed = new Map(audited.map((merge) => [`${merge.repo} ${merge.number}`, merge]));
  for (const [repo, entries] of entriesOf) {
    const reverts = await revertsOf(ledger, repo);
    const stranded = strandedAlarms(entries.map(({ body }) => body));
    const policy = trials?.get(repo);
    const tried = policy && (await tryPolicy(ledger, policy, repo, since));
    for (const { number, body } of entries) {
      const known = attributed.get(`${repo} ${number}`);
      // It is older than `since`.
      if (!known) continue;
      const {
        trailers: _a,
        onto: _b,
        commits: _c,
        reverts: _d,
        incomplete: _e,
        headBranch: _f,
        defaultBranch: _g,
        ...shown
      } = body;
      const trial: Trial | undefined =
        tried &&
        (tried.get(number) ?? {
          ...(body.finding === 'unknown' ? { finding: body.finding, causes: body.causes } : NO_EVIDENCE),
          unattended: false,
        });
      const revertedBy = reverts.get(number) ?? null;
      const merge = {
        repo,
        number,
        ...shown,
        alarms: [...body.alarms, ...(stranded.get(body) ?? [])],
        revertedBy,
        attribution: known.attribution,
        ...(trial && { ...trial, was: body.finding }),
      };
      merges.push(merge);
      outcomes.push({ ...known, outcome: outcomeOf(merge.finding, revertedBy !== null) });
    }
    for await (const { at, body } of ledger.entries(pushKind, { repo, since }))
      directPushes.push({ repo, at, commit: body.commit, url: body.url, headline: body.headline, author: body.author });
  }
  merges.sort(oldestFirst);
  const [policy] = trials?.values() ?? [];
  return {
    version: 1,
    repositories,
    since,
    until: instantOf(Date.now()),
    counts: countFindings(merges),
    causes: countCauses(merges),
    merges,
    agents: standingsOf(outcomes, await loadBetaQuantile()),
    directPushes: directPushes.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
    backtest: policy ? summaryOf(policy, merges) : null,
    problems: [],
  };
}

function summaryOf({ identity: { path, sha256 }, grants }: Policy, merges: readonly AuditedMerge[]): Backtest {
  const unattended = merges.filter((merge) => merge.unattended).length;
  return {
    policy: { path, sha256, grants: grants.length },
    flips: merges.flatMap(({ repo, number, was, finding }) =>
      was && was !== finding ? { repo, number, from: was, to: finding } : [],
    ),
    unattended,
    unattendedShare: merges.length > 0 ? unattended / merges.length : null,
  };
}
