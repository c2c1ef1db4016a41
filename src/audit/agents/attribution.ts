// Which agent a merge belongs to. It is worked out whenever it is read, so a later record fills an earlier hole.
import type { MergeFinding } from '../../core/audit/finding.ts';
import { listOf, shortSha } from '../../core/text/phrases.ts';
import { type Agent, agentOf, agreedAgent, distinctAgents, nameOf } from './agent.ts';
import { agentsInTrailers, botAccount } from './traces.ts';

/** The strongest first. */
export type Method = 'receipt' | 'record' | 'trailers' | 'account' | 'time-window';

/** How far a record that names no change may be from the merge that it is about. */
export const TIME_WINDOW_MS = 120_000;

/** Somebody's word that an agent merged. */
export interface Claim {
  readonly agent: Agent;
  readonly session: string | null;
  /** The merge commit, or the start of it. */
  readonly commit: string | null;
}

export type Attribution =
  | { readonly by: Method; readonly agent: Agent; readonly session: string | null }
  /** `suspects` are the agents among which the evidence cannot choose. */
  | { readonly by: null; readonly agent: null; readonly reason: string; readonly suspects: readonly Agent[] };

export interface Clues {
  readonly receipts: readonly Claim[];
  /** Those that name the change's number or its merge commit. */
  readonly records: readonly Claim[];
  /** Those that name neither, and whose time is near the merge's. */
  readonly nearby: readonly Claim[];
  /** Whether one of those is as near to another merge. */
  readonly isCrowded: boolean;
}

export function attribute(merge: MergeFinding, { receipts, records, nearby, isCrowded }: Clues): Attribution {
  const fitting = records.filter(({ commit }) => !commit || (merge.mergeCommit?.startsWith(commit) ?? true));
  const unrecorded = (agent: Agent): Claim => ({ agent, session: null, commit: null });
  const trailers = agentsInTrailers(merge.trailers).map(unrecorded);
  const account = botAccount(merge);

  if (receipts.length > 0) return agreed('receipt', 'Its receipts', receipts, fitting);
  if (fitting.length > 0) return byRecords(fitting);
  if (trailers.length > 0) return agreed('trailers', 'Its commit trailers', trailers);
  if (account) return { by: 'account', agent: agentOf(account), session: null };
  if (nearby.length > 0 && !isCrowded) return agreed('time-window', 'The records near its time', nearby);
  if (nearby.length > 0) return unattributed('The record near its time is as near to another merge.', nearby);
  const other = records[0]?.commit;
  return other
    ? unattributed(`Its record names another merge commit, ${shortSha(other)}.`, records)
    : unattributed('No receipt, record, commit trailer or bot account names an agent.', []);
}

export function byRecords(records: readonly Claim[]): Attribution {
  return agreed('record', 'Its records', records);
}

/** Weaker claims may add what the others leave out, and never overrule them. */
function agreed(by: Method, what: string, claims: readonly Claim[], weaker: readonly Claim[] = []): Attribution {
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
