// One decoy, put to a policy.
import type { Decision } from '../decide.ts';
import type { Evidence, PartName } from '../evidence/evidence.ts';
import { observed, unobserved } from '../evidence/part.ts';
import { testConditions } from '../policy/conditions.ts';
import type { Rule } from '../policy/policy.ts';
import type { Decoy } from '../rules/decoy.ts';
import type { Context } from '../rules/rule.ts';

const CUT_SHORT = unobserved('a page is missing');

export function applies({ when }: Rule, { evidence }: Context): boolean {
  return !when || testConditions(when, evidence).status === 'passed';
}

export function mutate(context: Context, decoy: Decoy): Context {
  const change = decoy.change ? { ...context.change, ...decoy.change } : context.change;
  const evidence: Evidence = { ...context.evidence, change };
  const parts: Record<PartName, unknown> = evidence;
  for (const [name, value] of Object.entries(decoy.facts ?? {})) parts[name as PartName] = observed(value);
  if (decoy.unobserved) parts[decoy.unobserved] = CUT_SHORT;
  return { change, evidence, now: decoy.now ?? context.now, agents: context.agents };
}

/** The rule without which the verdict would be another. */
export function deciderOf({ results: [first, second] }: Decision): string | null {
  if (!first || first.status === 'passed') return null;
  const isAlone = second?.status === 'passed' || (second?.status === 'pending' && first.status !== 'pending');
  return isAlone ? first.id : null;
}
