import { randomUUID } from 'node:crypto';
import {
  type AttributedMerge,
  type Counts,
  countOutcomes,
  type Draw,
  drawCandidates,
  type Standing,
  standingsOf,
} from '../../../core/agents/standing.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { loadBetaQuantile } from '../../../core/statistics/rates.ts';
import type { Environment } from '../../../forges/site.ts';
import { openExistingLedger } from '../../../store/ledger/open.ts';
import { noLedger, timeOf } from '../../../gate/ledger/index.ts';
import { attributedMerges, type Merges, type Scope } from './merges.ts';

export interface TrustOptions {
  /** A repository's URL, or owner/name. */
  readonly repo?: string;
  /** A duration, a day or a time. */
  readonly since?: string;
}

export interface Trust {
  readonly agents: readonly Standing[];
  readonly unattributed: Counts;
  /** How many of the unknown merges only a record tells of. */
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
  const scope = { repo: repo?.replace(/(\.git)?\/*$/, ''), since: since && timeOf(since) };
  const { audited, unaudited } = await readMerges(env, scope);
  const merges = [...audited, ...unaudited];
  return {
    agents: standingsOf(merges, await loadBetaQuantile()),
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

/** A missing ledger is an error: read as empty, a mistyped path would wipe every agent's record. */
export async function readMerges(env: Environment, scope: Scope): Promise<Merges> {
  const ledger = await openExistingLedger(env);
  if (!ledger) throw noLedger(env);
  return attributedMerges(ledger, scope).finally(() => ledger.close());
}
