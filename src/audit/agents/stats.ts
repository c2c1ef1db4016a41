// How each agent's merges turned out.
import type { Finding } from '../../core/audit/finding.ts';
import { drawFrom, type Posterior, posteriorOf } from './posterior.ts';
import { type BetaQuantile, DEFAULT_CONFIDENCE, lowerBound } from '../../core/statistics/rates.ts';
import { type Instant, isAfter } from '../../core/time.ts';
import { type Agent, nameOf, spelled } from './agent.ts';
import type { Attribution, AttributionMethod } from './attribution.ts';

/** A merge has one of these: the first that fits. */
export type MergeOutcome = 'premature' | 'reverted' | 'unknown' | 'clean';
export type Counts = Record<MergeOutcome, number>;

export interface AttributedMerge {
  readonly repo: string;
  /** Null only for a record whose merge has not been audited. */
  readonly number: number | null;
  readonly mergedAt: Instant;
  readonly outcome: MergeOutcome;
  /** The author and whoever merged, in lower case. */
  readonly accounts: readonly string[];
  readonly attribution: Attribution;
}

/** Represents `count` identical merges (default 1). `mergedAt` is the time of the last. */
export interface CountedMerge extends Pick<AttributedMerge, 'mergedAt' | 'outcome'> {
  readonly attribution: Pick<Attribution, 'agent' | 'by'>;
  readonly count?: number;
}

export interface AgentStats extends Agent, Readonly<Counts> {
  readonly name: string;
  readonly lastMergedAt: Instant;
  readonly attributedBy: Partial<Record<AttributionMethod, number>>;
  /** The posterior of the share of clean merges. Unknown merges count in neither this nor the bound. */
  readonly posterior: Posterior;
  /** The exact one-sided bound, as `track-record` computes it. */
  readonly lowerBound: number;
}

export interface Draw {
  readonly candidate: string;
  /** Null for a candidate with no merges, which draws from the prior. */
  readonly cohort: string | null;
  readonly draw: number;
}

export function outcomeOf(finding: Finding, isReverted: boolean): MergeOutcome {
  return isReverted && finding !== 'premature' ? 'reverted' : finding;
}

export function countOutcomes(merges: readonly CountedMerge[]): Counts {
  const counts = { clean: 0, premature: 0, reverted: 0, unknown: 0 };
  for (const { outcome, count = 1 } of merges) counts[outcome] += count;
  return counts;
}

/** One for each cohort, the best lower bound first. */
export function agentStatsOf(merges: readonly CountedMerge[], quantile: BetaQuantile): AgentStats[] {
  const cohorts = new Map<
    string,
    Pick<AgentStats, 'attributedBy'> & { agent: Agent; last: Instant; own: CountedMerge[] }
  >();
  for (const merge of merges) {
    const { agent, by } = merge.attribution;
    if (!agent || !by) continue;
    const cohort = cohorts.get(nameOf(agent)) ?? { agent, last: merge.mergedAt, own: [], attributedBy: {} };
    cohorts.set(nameOf(agent), cohort);
    cohort.own.push(merge);
    cohort.attributedBy[by] = (cohort.attributedBy[by] ?? 0) + (merge.count ?? 1);
    if (isAfter(merge.mergedAt, cohort.last)) cohort.last = merge.mergedAt;
  }
  const standings = [...cohorts].map(([name, { agent, last, own, attributedBy }]): AgentStats => {
    const counts = countOutcomes(own);
    const sample = { passed: counts.clean, total: counts.clean + counts.premature + counts.reverted };
    const belief = {
      posterior: posteriorOf(quantile, sample),
      lowerBound: lowerBound(quantile, sample, DEFAULT_CONFIDENCE),
    };
    return { name, ...agent, ...counts, ...belief, attributedBy, lastMergedAt: last };
  });
  return standings.sort((a, b) => b.lowerBound - a.lowerBound || (a.name < b.name ? -1 : 1));
}

/** Thompson sampling: one draw from each candidate's posterior, the highest first. Their order does not matter. */
export function drawCandidates(
  candidates: readonly string[],
  standings: readonly AgentStats[],
  seed: string,
  quantile: BetaQuantile,
): Draw[] {
  const newestFirst = standings.toSorted((a, b) => Date.parse(b.lastMergedAt) - Date.parse(a.lastMergedAt));
  const draws = candidates.map((candidate): Draw => {
    const name = spelled(candidate);
    const standing = newestFirst.find((each) =>
      [each.name, nameOf({ ...each, config: null }), each.harness].includes(name),
    );
    const posterior = standing?.posterior ?? posteriorOf(quantile, { passed: 0, total: 0 });
    return { candidate, cohort: standing?.name ?? null, draw: drawFrom(quantile, posterior, `${seed}\n${name}`) };
  });
  return draws.sort((a, b) => b.draw - a.draw);
}
