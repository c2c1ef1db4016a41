import { randomUUID } from 'node:crypto';
import {
  type AttributedMerge,
  type Counts,
  countOutcomes,
  type Draw,
  drawCandidates,
  type AgentStats,
  agentStatsOf,
} from '../../../audit/agents/stats.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { loadBetaQuantile } from '../../../core/statistics/rates.ts';
import type { Environment } from '../../../forges/site.ts';
import { withExistingLedger } from '../../../store/ledger/open.ts';
import { isAfter } from '../../../core/time.ts';
import { Repositories } from '../../../gate/ledger/repositories.ts';
import { timeOf } from '../../../gate/ledger/index.ts';
import { knownMerges } from '../../../audit/agents/merges.ts';

export interface TrustOptions {
  /** A repository's URL, or owner/name. */
  readonly repo?: string;
  /** A duration, a day or a time. */
  readonly since?: string;
}

export interface Trust {
  readonly agents: readonly AgentStats[];
  readonly unattributed: Counts;
  /** How many of the unknown merges are known only from a record. */
  readonly unaudited: number;
  readonly merges: readonly AttributedMerge[];
}

export interface Pick {
  readonly pick: string;
  /** Gives the same draws again, on the same ledger. */
  readonly seed: string;
  readonly draws: readonly Draw[];
}

export async function trust(env: Environment, { repo, since }: TrustOptions = {}): Promise<Trust> {
  const typed = repo?.replace(/(\.git)?\/*$/, '');
  const from = since && timeOf(since);
  const known = await withExistingLedger(env, async (ledger) => {
    const repositories = await Repositories.read(ledger);
    return (await knownMerges(ledger, repositories)).filter(
      ({ merge, home }) => !(from && isAfter(from, merge.mergedAt)) && (!typed || repositories.isMeant(typed, home)),
    );
  });
  const unaudited = known.filter(({ finding }) => !finding);
  const merges = [...known.filter(({ finding }) => finding), ...unaudited].map(({ merge }) => merge);
  return {
    agents: agentStatsOf(merges, await loadBetaQuantile()),
    unattributed: countOutcomes(merges.filter(({ attribution }) => !attribution.agent)),
    unaudited: unaudited.length,
    merges,
  };
}

/** Chooses mostly the agent with the best record, and the others as often as they could still be better. */
export async function pickAgent(
  env: Environment,
  candidates: readonly string[],
  { seed = randomUUID(), ...options }: TrustOptions & { readonly seed?: string } = {},
): Promise<Pick> {
  if (candidates.some((name) => name.includes(',')))
    throw new HeadlockError("A candidate's name has a comma.", 'Separate the candidates with spaces.');
  const { agents } = await trust(env, options);
  const draws = drawCandidates(candidates, agents, seed, await loadBetaQuantile());
  if (!draws[0] || candidates.some((name) => !name.trim()))
    throw new HeadlockError('A candidate has no name.', 'Write each as HARNESS or HARNESS/MODEL.');
  return { pick: draws[0].candidate, seed, draws };
}
