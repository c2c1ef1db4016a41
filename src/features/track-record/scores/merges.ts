// An agent's audited merges as judged outcomes.
import { type Agent, agentOf, describes, nameOf, spelled } from '../../../core/agents/agent.ts';
import type { AttributedMerge } from '../../../core/agents/standing.ts';
import { sha256 } from '../../../core/digest.ts';
import type { Tally } from '../core/evidence.ts';
import type { AgentName, Population } from '../core/rule/options.ts';
import type { Instant } from '../../../core/time.ts';
import { Counter } from './counter.ts';

const PASSED = { clean: true, premature: false, reverted: false, unknown: null };

/**
 * `merges` are those of the window, oldest first. The record starts with the agent's present model and configuration.
 * From then on every bad merge that may be the agent's counts, and only the clean ones that are this cohort's.
 */
export function tallyMerges(
  merges: readonly AttributedMerge[],
  name: AgentName,
  population: Population,
  until: Instant,
): Tally {
  const own = merges.filter((merge) => mayBeOf(name, merge));
  const current = presentCohort(own.filter((merge) => isProven(name, merge)));
  const start = own.findIndex(
    (merge) => current === null || nameOf(cohortOf(merge) ?? agentOf('')) === nameOf(current),
  );
  const ofCohort = (merge: AttributedMerge): boolean => current === null || describes(cohortOf(merge) ?? {}, current);

  const counter = new Counter({ ...population, cohort: [] }, until);
  const leftOut = { otherCohort: 0, unproven: 0 };
  for (const [index, merge] of own.entries()) {
    const passed = PASSED[merge.outcome];
    if (index < start || (passed && !ofCohort(merge))) leftOut.otherCohort++;
    else if (passed && !isProven(name, merge)) leftOut.unproven++;
    else counter.add({ id: null, at: Date.parse(merge.mergedAt), passed, labeller: null, fault: null, field: null });
  }
  const tally = counter.finish({ name: 'the ledger', commit: null, sha256: sha256(JSON.stringify(own)) });
  const named = current ? nameOf(current) : name.harness && nameOf(agentOf(name.harness, name.model, name.config));
  return {
    ...tally,
    cohort: [name.account, named].filter(Boolean).join(' as '),
    leftOut: { ...tally.leftOut, ...leftOut },
  };
}

function wantedBy({ harness = '', model = '', config = '' }: AgentName): Agent {
  return { harness: spelled(harness), model: spelled(model), config: spelled(config) };
}

/** What is not known of a merge's agent does not rule it out. */
function mayBeOf(name: AgentName, { accounts, attribution }: AttributedMerge): boolean {
  const wanted = wantedBy(name);
  const fits = (agent: Agent): boolean =>
    (['harness', 'model', 'config'] as const).every((key) => !wanted[key] || !agent[key] || wanted[key] === agent[key]);
  const agents = attribution.agent ? [attribution.agent] : attribution.suspects;
  if (!name.account) return agents.some(fits);
  return accounts.includes(name.account) && (agents.length === 0 || attribution.by === 'account' || agents.some(fits));
}

/** Anyone can type a trailer, so one vouches for a harness only on the named account's own merges. */
function isProven(name: AgentName, { attribution: { agent, by } }: AttributedMerge): boolean {
  if (!name.harness && !name.model && !name.config) return true;
  return agent !== null && describes(wantedBy(name), agent) && (by !== 'trailers' || name.account !== undefined);
}

/** A bot account says nothing of what runs behind it. */
function cohortOf({ attribution: { agent, by } }: AttributedMerge): Agent | null {
  return by === 'account' ? null : agent;
}

/** The latest to merge. A merge of which less is known does not start a cohort of its own. */
function presentCohort(merges: readonly AttributedMerge[]): Agent | null {
  const agents = merges.flatMap((merge) => cohortOf(merge) ?? []);
  const latest = agents.at(-1);
  if (!latest) return null;
  return agents.reduceRight((present, agent) => (describes(present, agent) ? agent : present), latest);
}
