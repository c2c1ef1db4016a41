// Which agent a merge belongs to. It is computed on every read, so a later record can attribute an earlier merge.
import type { MergeFinding } from '../../core/audit/finding.ts';
import { listOf, shortSha } from '../../core/text/phrases.ts';
import { type Agent, agentOf, agreedAgent, distinctAgents, nameOf } from './agent.ts';
import { agentsInTrailers, botAccount } from './traces.ts';

/** The strongest first. */
export type AttributionMethod = 'receipt' | 'record' | 'trailers' | 'account' | 'time-window';

/** How far a record that names no pull request may be from the merge that it is about. */
export const TIME_WINDOW_MS = 120_000;

/** A claim that an agent made a merge. */
export interface Claim {
  readonly agent: Agent;
  readonly session: string | null;
  /** The merge commit, or the start of it. */
  readonly commit: string | null;
}

export type Attribution =
  | { readonly by: AttributionMethod; readonly agent: Agent; readonly session: string | null }
  /** `suspects` are the agents among which the evidence cannot choose. */
  | { readonly by: null; readonly agent: null; readonly reason: string; readonly suspects: readonly Agent[] };

export interface Clues {
  readonly receipts: readonly Claim[];
  /** The records that name the pull request's number or its merge commit. */
  readonly records: readonly Claim[];
  /** The records that name neither, and whose time is near the merge's. */
  readonly nearby: readonly Claim[];
  /** Whether one of the nearby records is equally close to another merge. */
  readonly isCrowded: boolean;
}

export function attribute(merge: MergeFinding, { receipts, records, nearby, isCrowded }: Clues): Attribution {
  const fitting = records.filter(({ commit }) => !commit || (merge.mergeCommit?.startsWith(commit) ?? true));
  const unrecorded = (agent: Agent): Claim => ({ agent, session: null, commit: null });
  const trailers = agentsInTrailers(merge.trailers).map(unrecorded);
  const account = botAccount(merge);

  if (receipts.length > 0) return agreed('receipt', 'The receipts', receipts, fitting);
  if (fitting.length > 0) return byRecords(fitting);
  if (trailers.length > 0) return agreed('trailers', 'The commit trailers', trailers);
  if (account) return { by: 'account', agent: agentOf(account), session: null };
  if (nearby.length > 0 && !isCrowded) return agreed('time-window', 'The records near the time of the merge', nearby);
  if (nearby.length > 0)
    return unattributed('The record near the time of this merge is equally close to another merge.', nearby);
  const other = records[0]?.commit;
  return other
    ? unattributed(`The record names another merge commit, ${shortSha(other)}.`, records)
    : unattributed('No receipt, record, commit trailer or bot account names an agent.', []);
}

export function byRecords(records: readonly Claim[]): Attribution {
  return agreed('record', 'The records', records);
}

/** Weaker claims may add what the others leave out, and never overrule them. */
function agreed(
  by: AttributionMethod,
  what: string,
  claims: readonly Claim[],
  weaker: readonly Claim[] = [],
): Attribution {
  const agent = agreedAgent(agentsOf([...claims, ...weaker])) ?? agreedAgent(agentsOf(claims));
  if (!agent) return unattributed(`${what} disagree: ${listOf(agentsOf(claims).map(nameOf))}.`, claims);
  const [session = null, another] = new Set(claims.flatMap((claim) => claim.session ?? []));
  return { by, agent, session: another ? null : session };
}

function unattributed(reason: string, claims: readonly Claim[]): Attribution {
  return { by: null, agent: null, reason, suspects: agentsOf(claims) };
}

function agentsOf(claims: readonly Claim[]): Agent[] {
  return distinctAgents(claims.map(({ agent }) => agent));
}
