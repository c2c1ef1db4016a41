import * as z from 'zod';
import { PART_NAMES } from '../../core/evidence/all-parts.ts';
import { Day, Login, oneOrMany, Text } from '../../core/policy/values.ts';
import { Instant } from '../../core/time.ts';

const MAX_CASES = 10_000;

const Count = z.int().min(0).max(1_000_000);
const Rating = z.int().min(1).max(5);
const State = z.enum(['success', 'failure', 'running', 'skipped', 'neutral']);

/** A mapping, or just the value of its first key. */
function shortFor<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const [key = ''] = Object.keys(shape);
  return z.preprocess((value) => (typeof value === 'string' ? { [key]: value } : value), z.strictObject(shape));
}

const stale = z.boolean().default(false);
const File = shortFor({ path: Text, from: Text.optional(), lines: Count.default(1) });
const Check = shortFor({ state: State, app: z.union([Text, z.int()]).optional(), workflow: Text.optional() });
const Approval = shortFor({ by: Login, stale });
const AiReview = shortFor({
  by: Login,
  account: Login.optional(),
  findings: Count.max(100).default(0),
  score: Rating.optional(),
  risk: Rating.optional(),
  stale,
});
const Commit = shortFor({ message: z.string(), author: Login.optional(), signed: z.boolean().default(true) });
const Label = shortFor({ name: Text, by: Login.optional() });

export const CaseFacts = z
  .strictObject({
    at: z.union([Instant, Day.transform((day) => `${day}T12:00:00Z`)]),
    author: Login,
    title: z.string(),
    base: Text,
    draft: z.boolean(),
    fork: z.boolean(),
    files: oneOrMany(File, 0),
    commits: oneOrMany(Commit, 0),
    checks: z.record(Text, Check),
    approvals: oneOrMany(Approval, 0),
    'changes-requested': oneOrMany(Login, 0),
    'ai-reviews': oneOrMany(AiReview, 0),
    'open-threads': Count.max(1000),
    labels: oneOrMany(Label, 0),
    teams: z.record(Text, oneOrMany(Login, 0)),
    codeowners: z.string(),
    unobserved: oneOrMany(z.enum(PART_NAMES), 0),
  })
  .partial();
export type CaseFacts = z.infer<typeof CaseFacts>;

const WrittenCase = z
  .strictObject({
    name: Text,
    facts: CaseFacts.optional(),
    evidence: Text.optional(),
    expect: z.enum(['allow', 'wait', 'hold']),
    reason: oneOrMany(Text, 0).default([]),
  })
  .refine(({ facts, evidence }) => !(facts && evidence), 'Has both "facts" and "evidence"\nKeep one of them.');

export const CasesFile = z.strictObject({
  version: z.literal(1),
  policy: Text.optional(),
  defaults: CaseFacts.default({}),
  cases: z.array(WrittenCase).min(1, 'Cannot be an empty list\nAdd a case.').max(MAX_CASES),
});
