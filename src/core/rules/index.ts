import * as z from 'zod';
import { FEATURES } from '../../features/index.ts';
import { withMisplaced } from '../document/validate.ts';
import { approvals } from './approvals/index.ts';
import { base } from './base.ts';
import { change } from './change.ts';
import { checks } from './checks/index.ts';
import { combinations } from './combinations.ts';
import { dependencies } from './dependencies/index.ts';
import { expr } from './expr/index.ts';
import { freeze } from './freeze.ts';
import { protections } from './protections.ts';
import { review } from './review/index.ts';
import type { Requirement, RuleKind } from './rule.ts';
import { signOff } from './sign-off.ts';
import { threads } from './threads.ts';

const NestedRequirement: z.ZodType<Requirement> = z.lazy(() =>
  withRequirement({}).transform(({ requirement }) => requirement),
);

export const RULE_KINDS: readonly RuleKind[] = [
  checks,
  approvals,
  review,
  threads,
  change,
  base,
  freeze,
  dependencies,
  signOff,
  protections,
  expr,
  ...FEATURES.flatMap(({ rules = [] }) => rules),
  ...combinations(NestedRequirement),
];

const KIND_NAMES = RULE_KINDS.map(({ kind }) => kind);
const KIND_SHAPE = Object.fromEntries(
  RULE_KINDS.map(({ kind, options, summary }) => [kind, options.optional().describe(summary)]),
);

const MISPLACED = withMisplaced({
  when: 'Inside "any" and "all", write the conditions as a "change" requirement, under "all" with this one.',
  paths: 'Put it under "when" to say where a top-level rule applies, or under "change" to require it.',
});

type WithRequirement<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>> & {
  readonly requirement: Requirement;
};

/** A mapping of the given keys and exactly one rule kind. */
export function withRequirement<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<WithRequirement<Shape>> {
  const kindsIn = (entry: Record<string, unknown>): RuleKind[] =>
    RULE_KINDS.filter(({ kind }) => entry[kind] !== undefined);
  const mapping: z.ZodType<Record<string, unknown>> = z.strictObject({ ...shape, ...KIND_SHAPE }, MISPLACED);
  return mapping
    .refine((entry) => kindsIn(entry).length > 0, {
      error: `Requires nothing\nAdd one of: ${KIND_NAMES.join(', ')}.`,
      when: ({ issues }) => issues.length === 0,
    })
    .refine((entry) => kindsIn(entry).length < 2, 'Has more than one requirement\nList them under "all" or "any".')
    .transform((entry) => {
      const [rule] = kindsIn(entry);
      return { ...entry, requirement: { rule, options: entry[rule?.kind ?? ''] } } as WithRequirement<Shape>;
    });
}
