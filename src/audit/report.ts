// What the ledger knows of some repositories' merges, as every format of the report shows it.
import type { Attribution } from './agents/attribution.ts';
import { type AttributedMerge, outcomeOf, type AgentStats, agentStatsOf } from './agents/stats.ts';
import { type CauseCount, countCauses, countFindings, type FindingCounts } from '../core/audit/counts.ts';
import type { DirectPush, Finding, MergeFinding, Revert } from '../core/audit/finding.ts';
import { doubted, undecidable } from '../core/audit/judge.ts';
import type { Policy } from '../core/policy/policy.ts';
import { loadBetaQuantile } from '../core/statistics/rates.ts';
import { type Instant, instantOf, isAfter } from '../core/time.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import { knownMerges } from './agents/merges.ts';
import { oldestFirst } from './archive.ts';
import { type Backtest, type BacktestResult, tryPolicy } from './backtest.ts';
import { type FindingEntry, listFindings } from './findings.ts';
import { listPushes } from './pushes.ts';
import { Repositories } from '../gate/ledger/repositories.ts';
import { type Stranded, strandedAlarms } from './stranded.ts';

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
  readonly agents: readonly AgentStats[];
  readonly directPushes: readonly (Omit<DirectPush, 'reverts'> & { readonly repo: string; readonly at: Instant })[];
  readonly backtest: Backtest | null;
  /** The repositories whose audit stopped early. What is reported of them may lack merges. */
  readonly problems: readonly { readonly repo: string; readonly message: string; readonly next: string }[];
}

/** What the counts and charts show. */
export interface Overview extends Pick<Audit, 'repositories' | 'since' | 'until' | 'counts' | 'causes' | 'agents'> {
  /** Each represents `count` merges of one day (default 1). */
  readonly merges: readonly (Pick<MergeFinding, 'finding' | 'mergedAt' | 'evidence'> & {
    readonly count?: number;
    readonly isReverted: boolean;
    readonly alarms: readonly { readonly alarm: string }[];
  })[];
  readonly directPushes: number;
}

export interface ReportScope {
  /** The repositories, as `Repositories` knows them. */
  readonly homes: readonly string[];
  readonly since: Instant;
  /** The policy to backtest in each home. */
  readonly trials?: ReadonlyMap<string, Policy>;
  /** The findings of each home, if the caller has just read them. */
  readonly findings?: ReadonlyMap<string, readonly FindingEntry[] | undefined>;
}

const NO_EVIDENCE = undecidable(doubted('unread', 'No evidence of this merge is stored.'));

/** Builds the report from the ledger alone. */
export async function auditReport(ledger: Entries, scope: ReportScope): Promise<Audit> {
  const { since, trials, findings } = scope;
  const repositories = await Repositories.read(ledger);
  const homes = new Set(scope.homes.map((home) => repositories.homeOf(home)));
  const entries: (readonly FindingEntry[])[] = [];
  const stranded: Stranded = new Map();
  const tried = new Map<string, Map<number | null, BacktestResult>>();
  const pushes = new Map<string, Audit['directPushes'][number]>();
  for (const home of homes) {
    const filedUnder = repositories.filedUnder(home);
    const own = findings?.get(home) ?? (await listFindings(ledger, filedUnder));
    entries.push(own);
    for (const [id, alarms] of strandedAlarms(home, own)) stranded.set(id, alarms);
    const trial = trials?.get(home);
    if (trial) tried.set(home, await tryPolicy(ledger, trial, filedUnder, since));
    const repo = repositories.labelOf(home);
    for (const {
      at,
      body: { reverts: _reverts, ...push },
    } of await listPushes(ledger, filedUnder, since))
      pushes.set(`${repo} ${push.commit}`, { repo, at, ...push });
  }
  const directPushes = [...pushes.values()];

  const merges: AuditedMerge[] = [];
  const outcomes: AttributedMerge[] = [];
  for (const { merge, home, finding, revertedBy } of await knownMerges(ledger, repositories, {
    findings: entries.flat(),
  })) {
    if (!finding || isAfter(since, merge.mergedAt)) continue;
    const { number, body } = finding;
    const untried = body.finding === 'unknown' ? { finding: body.finding, causes: body.causes } : NO_EVIDENCE;
    const trial = tried.has(home) && (tried.get(home)?.get(number) ?? { ...untried, unattended: false });
    const { repo, attribution } = merge;
    const alarms = [...body.alarms, ...(stranded.get(`${home} ${number}`) ?? [])];
    const shown = {
      repo,
      ...shownOf(finding),
      alarms,
      revertedBy,
      attribution,
      ...(trial && { ...trial, was: body.finding }),
    };
    merges.push(shown);
    outcomes.push({ ...merge, outcome: outcomeOf(shown.finding, revertedBy !== null) });
  }
  merges.sort(oldestFirst);
  const [policy] = trials?.values() ?? [];
  return {
    version: 1,
    repositories: [...new Set([...homes].map((home) => repositories.labelOf(home)))].toSorted(),
    since,
    until: instantOf(Date.now()),
    counts: countFindings(merges),
    causes: countCauses(merges),
    merges,
    agents: agentStatsOf(outcomes, await loadBetaQuantile()),
    directPushes: directPushes.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)),
    backtest: policy ? summaryOf(policy, merges) : null,
    problems: [],
  };
}

export function shownOf({ number, body }: FindingEntry): Omit<AuditedMerge, 'repo' | 'revertedBy' | 'attribution'> {
  const { trailers: _a, onto: _b, commits: _c, reverts: _d, incomplete: _e, ...shown } = body;
  return { number, ...shown };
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
