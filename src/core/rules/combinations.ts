import * as z from 'zod';
import { allOf, anyOf, type Outcome } from '../result.ts';
import { assess, defineRule, type Requirement, type RuleKind, requiresChecks } from './rule.ts';

/** `any` and `all`. They take the schema of a requirement as an argument, because it contains them. */
export function combinations(requirement: z.ZodType<Requirement>): RuleKind[] {
  const combination = (
    kind: string,
    summary: string,
    combine: (outcomes: Outcome[]) => Outcome,
    isBinding: (nested: Requirement[]) => boolean,
  ): RuleKind =>
    defineRule({
      kind,
      summary,
      options: z.array(requirement).min(1, 'Cannot be an empty list\nAdd a requirement.').max(1000),
      codes: {},
      needs: [],
      onCombinedCommit: (nested) => ({ requiresChecks: isBinding(nested), coversCombinedDiff: true }),
      demands: (nested) => ({ nested }),
      assess: (nested, _facts, context) => combine(nested.map((each) => assess(each, context))),
    });
  return [
    combination(
      'any',
      'At least one of the listed requirements passes. Until one does, the rule is pending if any is.',
      anyOf,
      (nested) => nested.every(requiresChecks),
    ),
    combination('all', 'Every listed requirement passes.', allOf, (nested) => nested.some(requiresChecks)),
  ];
}
