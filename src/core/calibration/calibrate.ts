// Runs a policy's cases and their decoys through `decide`, and classifies the results.
import { type Decision, decide } from '../decide.ts';
import type { Policy, PolicyIdentity } from '../policy/policy.ts';
import { assess, nestedIn, type Requirement } from '../rules/rule.ts';
import { type Case, type CaseResult, resultOf, whyOf } from './cases.ts';
import { type AimedDecoy, contextOf, decoysOf, passingLeaves } from './decoys.ts';
import { applies, deciderOf } from './mutate.ts';

export interface AllowedDecoy {
  readonly case: string;
  readonly rule: string;
  readonly decoy: string;
  readonly story: string;
  readonly why: string;
  readonly next: string | null;
}

export interface PolicyCalibration {
  /** Every case passed, at least one was allowed, no decoy leaked, and every rule was shown to matter. */
  readonly calibrated: boolean;
  readonly policy: PolicyIdentity;
  readonly cases: readonly CaseResult[];
  readonly decoys: number;
  /** The rule did not notice the mutated fact. */
  readonly leaked: readonly AllowedDecoy[];
  /** The rule noticed, and the pull request is rightly allowed another way. */
  readonly explained: readonly AllowedDecoy[];
  /** Rules and branches that pass in no allowed case, so that they were shown no decoy. */
  readonly unexercised: readonly string[];
  /** Exercised rules without which every case and decoy would have the same verdict. */
  readonly neverDecisive: readonly string[];
}

export function calibratePolicy(policy: Policy, cases: readonly Case[]): PolicyCalibration {
  const exercised = new Set<Requirement>();
  const decisive = new Set<string | null>();
  const leaked: AllowedDecoy[] = [];
  const explained: AllowedDecoy[] = [];
  let decoys = 0;

  const results = cases.map((each) => {
    const context = contextOf(policy, each.evidence);
    const decision = decide(policy, each.evidence, context.now);
    decisive.add(deciderOf(decision));
    if (decision.verdict !== 'allow') return resultOf(each, decision);
    for (const rule of policy.rules.filter((rule) => applies(rule, context)))
      for (const leaf of passingLeaves(rule.requirement, context)) exercised.add(leaf);
    for (const aimed of decoysOf(policy, context)) {
      decoys++;
      const mutated = decide(policy, aimed.context.evidence, aimed.context.now);
      // A rule holds whenever a part that it reads is unobserved, so such a decoy does not show that the rule matters.
      if (!aimed.decoy.unobserved) decisive.add(deciderOf(mutated));
      if (mutated.verdict !== 'allow') continue;
      const isNoticed = aimed.target !== null && assess(aimed.target, aimed.context).status !== 'passed';
      const next = isNoticed ? null : (aimed.decoy.advice ?? null);
      (isNoticed ? explained : leaked).push({ case: each.name, ...describe(aimed, mutated), next });
    }
    return resultOf(each, decision);
  });

  const { unexercised, neverDecisive } = unprovenRules(policy, exercised, decisive);
  const findings = leaked.length + unexercised.length + neverDecisive.length;
  const calibrated = findings === 0 && decoys > 0 && results.every(({ passed }) => passed);
  return { calibrated, policy: policy.identity, cases: results, decoys, leaked, explained, unexercised, neverDecisive };
}

function describe({ decoy, rule }: AimedDecoy, decision: Decision): Omit<AllowedDecoy, 'case' | 'next'> {
  const why = decision.results.find(({ id }) => id === rule)?.message ?? whyOf(decision);
  return { rule, decoy: decoy.name, story: decoy.story, why };
}

function unprovenRules(
  { rules }: Policy,
  exercised: ReadonlySet<Requirement>,
  decisive: ReadonlySet<string | null>,
): Pick<PolicyCalibration, 'unexercised' | 'neverDecisive'> {
  const unexercised: string[] = [];
  const neverDecisive: string[] = [];
  for (const { id, floor, requirement } of rules) {
    const leaves = leavesOf(requirement, id);
    const idle = leaves.filter(({ leaf }) => !exercised.has(leaf));
    unexercised.push(...idle.map(({ path }) => path));
    // A base policy's rule cannot be removed, so it is not reported when a stricter rule makes it redundant.
    if (idle.length < leaves.length && !floor && !decisive.has(id)) neverDecisive.push(id);
  }
  return { unexercised, neverDecisive };
}

function leavesOf(requirement: Requirement, path: string): { leaf: Requirement; path: string }[] {
  const nested = nestedIn(requirement);
  if (nested.length === 0) return [{ leaf: requirement, path }];
  return nested.flatMap((each, index) => leavesOf(each, `${path} > ${each.rule.kind} (item ${index + 1})`));
}
