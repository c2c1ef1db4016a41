// Every near miss of one allowed change.
import { alwaysDecoys } from '../always/decoys.ts';
import type { Evidence, Facts, PartName } from '../evidence/evidence.ts';
import { observed, unobserved } from '../evidence/part.ts';
import { changedFile, samplesOf, writtenOf } from '../policy/condition-decoys.ts';
import { testConditions } from '../policy/conditions.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import { type Decoy, OUTSIDER, pageMissing } from '../rules/decoy.ts';
import { assess, type Context, nestedIn, type Requirement } from '../rules/rule.ts';
import { instantOf } from '../time.ts';

export interface AimedDecoy {
  readonly decoy: Decoy;
  /** The id of the rule that must stop it. */
  readonly rule: string;
  /** The one requirement of that rule that must notice it. Null: the rule as a whole. */
  readonly target: Requirement | null;
  /** With the fact spoiled. */
  readonly context: Context;
}

const CUT_SHORT = unobserved('a page is missing');

export function contextOf({ agents }: Policy, evidence: Evidence): Context {
  return { change: evidence.change, evidence, now: evidence.readAt, agents };
}

export function decoysOf(policy: Policy, context: Context): AimedDecoy[] {
  const aimed = (rule: string, target: Requirement | null, decoys: readonly Decoy[]): AimedDecoy[] =>
    decoys.map((decoy) => ({ decoy, rule, target, context: spoil(context, decoy) }));
  return [
    ...policy.rules.flatMap((rule) => {
      if (!applies(rule, context)) return aimed(rule.id, null, renamedAway(rule, context));
      const leaves = passingLeaves(rule.requirement, context);
      if (leaves.length === 0) return aimed(rule.id, null, waiverDecoys(rule, context));
      return leaves.flatMap((leaf) => aimed(rule.id, leaf, ownDecoys(leaf, context)));
    }),
    ...aimed('always', null, alwaysDecoys(context)),
  ];
}

export function applies({ when }: Rule, { evidence }: Context): boolean {
  return !when || testConditions(when, evidence).status === 'passed';
}

/** The innermost requirements through which this one passes. None if it does not pass. */
export function passingLeaves(requirement: Requirement, context: Context): Requirement[] {
  if (assess(requirement, context).status !== 'passed') return [];
  const nested = nestedIn(requirement);
  return nested.length > 0 ? nested.flatMap((each) => passingLeaves(each, context)) : [requirement];
}

function spoil(context: Context, decoy: Decoy): Context {
  const change = decoy.change ? { ...context.change, ...decoy.change } : context.change;
  const evidence: Evidence = { ...context.evidence, change };
  const parts: Record<PartName, unknown> = evidence;
  for (const [name, value] of Object.entries(decoy.facts ?? {})) parts[name as PartName] = observed(value);
  if (decoy.unobserved) parts[decoy.unobserved] = CUT_SHORT;
  return { change, evidence, now: decoy.now ?? context.now, agents: context.agents };
}

/** The requirement has passed, so all that it needs is observed. */
function ownDecoys({ rule, options }: Requirement, context: Context): Decoy[] {
  const facts = rule.needs.map((name) => [name, context.evidence[name].observed && context.evidence[name].value]);
  return [
    ...(rule.decoys?.(options, Object.fromEntries(facts) as Facts, context) ?? []),
    ...rule.needs.map(pageMissing),
  ];
}

/** For a rule that guards paths which this change leaves alone. Only where editing one in place would be stopped. */
function renamedAway(rule: Rule, context: Context): Decoy[] {
  const { files } = context.evidence;
  if (!files.observed) return [];
  const away = files.value[0]?.path ?? 'decoy';
  return samplesOf(writtenOf(rule.when ?? []).paths ?? []).flatMap((path): Decoy | [] => {
    const decoy = { name: 'guarded-file-renamed-away', story: `It renames ${path} to ${away}.` };
    const edited = spoil(context, { ...decoy, facts: { files: [...files.value, changedFile(path)] } });
    const isGuarded = applies(rule, edited) && assess(rule.requirement, edited).status !== 'passed';
    const isWaivable = rule.waivers.length > 0;
    return isGuarded && !isWaivable ? { ...decoy, facts: { files: [...files.value, changedFile(away, path)] } } : [];
  });
}

function waiverDecoys({ waivers }: Rule, { evidence: { labelEvents, history }, now }: Context): Decoy[] {
  if (!labelEvents.observed || !history.observed) return [];
  const longest = Math.max(0, ...waivers.map((waiver) => waiver.for));
  return [
    {
      name: 'waiver-by-outsider',
      story: "Someone who may not applied the waiver's label.",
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
