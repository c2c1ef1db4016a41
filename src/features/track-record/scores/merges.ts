// An agent's audited merges as judged outcomes.
import { type Agent, agentOf, describes, nameOf, spelled } from '../../../audit/agents/agent.ts';
import type { MergeCount } from '../../../audit/summary/counts.ts';
import type { Profiles } from '../../../audit/summary/tables.ts';
import { sha256 } from '../../../core/digest.ts';
import { type Instant, instantOf } from '../../../core/time.ts';
import type { Tally } from '../core/evidence.ts';
import type { AgentName } from '../core/rule/options.ts';

type Profile = Profiles['agent'];

export interface MergeGroup extends MergeCount<Profile> {
  /** Nothing shows yet that they are of the repository that the rule names. */
  readonly isOfDoubtfulRepo: boolean;
}

/**
 * `mergesFrom` gives the merges from a time to the window's end, the latest last. The record starts with the agent's
 * present model and configuration. From then on every bad merge that may be the agent's counts, and only the clean
 * ones that are this cohort's.
 */
export async function tallyMerges(
  mergesFrom: (time: number) => Promise<MergeGroup[]>,
  name: AgentName,
  since: number,
  until: Instant,
): Promise<Tally> {
  const ownFrom = async (time: number): Promise<MergeGroup[]> =>
    (await mergesFrom(time)).filter(({ profile }) => mayBeOf(name, profile));
  const all = await ownFrom(since);
  const current = presentCohort(all.map(({ profile }) => profile).filter((profile) => isProven(name, profile)));
  const isCurrent = ({ profile }: MergeGroup): boolean =>
    current === null || nameOf(cohortOf(profile) ?? agentOf('')) === nameOf(current);
  const start = Math.min(...all.filter(isCurrent).map(({ firstAt }) => firstAt));
  const counted = all.some(({ firstAt }) => firstAt < start) ? await ownFrom(start) : all;

  const outcomes = { passed: 0, total: 0 };
  const otherCohort = Math.max(sizeOf(all) - sizeOf(counted), 0);
  const leftOut = { repeated: 0, future: 0, older: 0, otherCohort, otherLabeller: 0, unproven: 0 };
  let unjudged = 0;
  let newest: Instant | null = null;
  for (const { profile, merges, lastAt, isOfDoubtfulRepo } of counted) {
    const isClean = profile.outcome === 'clean';
    if (isClean && current && !describes(cohortOf(profile) ?? {}, current)) leftOut.otherCohort += merges;
    else if (isClean && (isOfDoubtfulRepo || !isProven(name, profile))) leftOut.unproven += merges;
    else if (profile.outcome === 'unknown') unjudged += merges;
    else {
      outcomes.total += merges;
      if (isClean) outcomes.passed += merges;
      newest = instantOf(lastAt);
    }
  }
  const named = current ? nameOf(current) : name.harness && nameOf(agentOf(name.harness, name.model, name.config));
  return {
    origin: { name: 'the ledger', commit: null, sha256: sha256(JSON.stringify(all)) },
    cohort: [name.account, named].filter(Boolean).join(' as '),
    until,
    outcomes,
    byLabeller: { human: { passed: 0, total: 0 }, model: { passed: 0, total: 0 } },
    newest,
    unreadable: { count: 0, examples: [] },
    unjudged,
    leftOut,
  };
}

function sizeOf(groups: readonly MergeGroup[]): number {
  return groups.reduce((sum, { merges }) => sum + merges, 0);
}

function wantedBy({ harness = '', model = '', config = '' }: AgentName): Agent {
  return { harness: spelled(harness), model: spelled(model), config: spelled(config) };
}

/** What is not known of a merge's agent does not rule it out. */
function mayBeOf(name: AgentName, { agents, by }: Profile): boolean {
  const wanted = wantedBy(name);
  const fits = (agent: Agent): boolean =>
    (['harness', 'model', 'config'] as const).every((key) => !wanted[key] || !agent[key] || wanted[key] === agent[key]);
  return agents.some(fits) || (name.account !== undefined && (agents.length === 0 || by === 'account'));
}

/** Anyone can type a trailer, so one vouches for a harness only on the named account's own merges. */
function isProven(name: AgentName, { agents: [agent], by }: Profile): boolean {
  if (!name.harness && !name.model && !name.config) return true;
  if (!by || !agent) return false;
  return describes(wantedBy(name), agent) && (by !== 'trailers' || name.account !== undefined);
}

/** A bot account says nothing of what runs behind it. */
function cohortOf({ agents: [agent], by }: Profile): Agent | null {
  return by && by !== 'account' && agent ? agent : null;
}

/** The cohort that merged last. A merge whose agent is only partly known does not start a new cohort. */
function presentCohort(profiles: readonly Profile[]): Agent | null {
  const agents = profiles.flatMap((profile) => cohortOf(profile) ?? []);
  const latest = agents.at(-1);
  if (!latest) return null;
  return agents.reduceRight((present, agent) => (describes(present, agent) ? agent : present), latest);
}
