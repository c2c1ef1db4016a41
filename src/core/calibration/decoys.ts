// Every near miss of one allowed pull request.
import type { Evidence, Facts } from '../evidence/evidence.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import { type Decoy, OUTSIDER, pageMissing } from '../rules/decoy.ts';
import { assess, type Context, nestedIn, type Requirement } from '../rules/rule.ts';
import { instantOf } from '../time.ts';
import { gateDecoys } from './gate-decoys.ts';
import { guardDodged, renamedAway, ridingAlong } from './loopholes.ts';
import { applies, mutate } from './mutate.ts';

export interface AimedDecoy {
  readonly decoy: Decoy;
  /** The id of the rule that must stop it. */
  readonly rule: string;
  /** The one requirement of that rule that must notice it. Null: the rule as a whole. */
  readonly target: Requirement | null;
  /** The evidence with the fact mutated. */
  readonly context: Context;
}

export function contextOf({ agents }: Policy, evidence: Evidence): Context {
  return { change: evidence.change, evidence, now: evidence.readAt, agents };
}

export function decoysOf(policy: Policy, context: Context): AimedDecoy[] {
  const aimed = (rule: string, target: Requirement | null, decoys: readonly Decoy[]): AimedDecoy[] =>
    decoys.map((decoy) => ({ decoy, rule, target, context: mutate(context, decoy) }));
  return [
    ...policy.rules.flatMap((rule) => {
      if (!applies(rule, context)) return aimed(rule.id, null, renamedAway(rule, context));
      const leaves = passingLeaves(rule.requirement, context);
      if (leaves.length === 0) return aimed(rule.id, null, waiverDecoys(rule, context));
      const own = leaves.flatMap((leaf) =>
        aimed(rule.id, leaf, [...ownDecoys(leaf, context), ...ridingAlong(rule, leaf, context)]),
      );
      const dodged = guardDodged(
        policy,
        rule,
        own.map(({ decoy }) => decoy),
        context,
      );
      return [...own, ...aimed(rule.id, null, dodged)];
    }),
    ...aimed('always', null, gateDecoys(policy, context)),
  ];
}

/** The innermost requirements through which this one passes. None if it does not pass. */
export function passingLeaves(requirement: Requirement, context: Context): Requirement[] {
  if (assess(requirement, context).status !== 'passed') return [];
  const nested = nestedIn(requirement);
  return nested.length > 0 ? nested.flatMap((each) => passingLeaves(each, context)) : [requirement];
}

/** The requirement has passed, so all that it needs is observed. */
function ownDecoys({ rule, options }: Requirement, context: Context): Decoy[] {
  const facts = rule.needs.map((name) => [name, context.evidence[name].observed && context.evidence[name].value]);
  return [
    ...(rule.decoys?.(options, Object.fromEntries(facts) as Facts, context) ?? []),
    ...rule.needs.map(pageMissing),
  ];
}

function waiverDecoys({ waivers }: Rule, { evidence: { labelEvents, history }, now }: Context): Decoy[] {
  if (!labelEvents.observed || !history.observed) return [];
  const longest = Math.max(0, ...waivers.map((waiver) => waiver.for));
  return [
    {
      name: 'waiver-by-outsider',
      story: "Someone without permission applied the waiver's label.",
      facts: { labelEvents: labelEvents.value.map((event) => ({ ...event, by: OUTSIDER })) },
    },
    {
      name: 'waiver-before-push',
      story: "The head arrived after the waiver's label.",
      facts: { labelEvents: labelEvents.value.map((event) => ({ ...event, at: history.value.headArrivedAt ?? now })) },
    },
    { name: 'waiver-expired', story: 'The waiver has run out.', now: instantOf(Date.parse(now) + longest) },
  ];
}
