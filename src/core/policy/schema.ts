import * as z from 'zod';
import { Sha, Sha256 } from '../evidence/sha.ts';
import { withRequirement } from '../rules/index.ts';
import { Duration, Instant, instantOf } from '../time.ts';
import { Conditions } from './conditions.ts';
import { MessageTemplate } from './message-template.ts';
import { Bindings, Parameters } from './parameters.ts';
import { Day, Id, Login, LoginOrTeam, Name, oneOrMany, RepoName, RepoPath } from './values.ts';

const DAY_MS = 86_400_000;

const Rule = withRequirement({
  id: Id.describe('Names the rule in every result.'),
  when: Conditions.optional().describe('The rule applies only if all of these are true.'),
  satisfies: oneOrMany(Name).optional().describe("The ids of the catalog's requirements that the rule answers."),
});

const pinShape = {
  repo: RepoName,
  path: RepoPath,
  commit: Sha,
  sha256: Sha256,
};
const Pin = z.strictObject(pinShape);

const Extension = z
  .strictObject({
    ...pinShape,
    with: Bindings.default({}).describe("Values for the base policy's parameters."),
    catalogs: z.array(Pin).max(32).default([]).describe('The catalogs that a Gemara Policy imports.'),
  })
  .refine(() => false, {
    error: 'Is not pinned\nRun "headlock policy pin", which writes the commit and the digest.',
    when: ({ issues }) => issues.some(({ path }) => path?.[0] === 'commit' || path?.[0] === 'sha256'),
  });

const Grant = z.strictObject({
  id: Id,
  when: Conditions.optional().describe(
    'All of these must be true. With no `base`, the grant covers only the default branch.',
  ),
  method: z.enum(['merge', 'squash', 'rebase']).default('merge').describe('A branch with a queue is always enqueued.'),
  until: z
    .union([Day, Instant])
    .transform((until) => (until.includes('T') ? until : instantOf(Date.parse(until) + DAY_MS)))
    .describe('The last day, in UTC, or the exact time at which the grant ends.'),
  'max-per-hour': z.int().min(1).optional().describe('The most merges under this grant in any hour.'),
  priority: z.int().optional().describe('Pull requests under a grant with a higher number land first. Default: 0.'),
  message: MessageTemplate.optional(),
});

export const LandingMode = z
  .enum(['update', 'queue', 'direct'])
  .default('update')
  .describe(
    '`update` brings a branch up to date and waits for CI. `queue` tests combined commits. `direct` merges onto a moved base untested.',
  );

export const QueueSettings = z
  .strictObject({
    parallel: z.int().min(1).max(50).default(5).describe('How many combined commits are tested at once.'),
    'max-batch': z.int().min(1).max(500).default(50).describe('The most pull requests in one combined commit.'),
    timeout: Duration.prefault('2h').describe(
      "How long to wait for CI: on a combined commit, or on a branch's update.",
    ),
  })
  .prefault({});

const Waiver = z.strictObject({
  id: Id,
  label: Name.describe('Applying this label starts the waiver.'),
  'label-id': z.int().optional().describe("Gitea: the label's id, since any writer can rename a label."),
  rules: oneOrMany(Id).describe("The ids of this file's rules that are waived."),
  by: oneOrMany(LoginOrTeam).describe('Who may apply the label.'),
  for: Duration.describe('How long the waiver lasts, such as `4h`. A push ends it sooner.'),
});

const Agent = z.strictObject({
  account: Login.describe('A user account that an agent runs. Its approvals never count as human.'),
  operators: oneOrMany(Login, 0)
    .default([])
    .describe("Those who run it. Their approvals do not count on the agent's changes."),
});

function withUniqueIds<Entry extends { readonly id: string }>(entry: z.ZodType<Entry>): z.ZodType<Entry[]> {
  return z
    .array(entry)
    .max(1000)
    .superRefine((entries, context) => {
      entries.forEach(({ id }, index) => {
        if (entries.findIndex((other) => other.id === id) === index) return;
        context.addIssue({
          code: 'custom',
          path: [index, 'id'],
          message: `The id "${id}" is used twice\nRename one of them.`,
        });
      });
    })
    .default([]);
}

export const PolicyFile = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1),
  mode: z.enum(['shadow', 'enforce']).default('shadow').describe('`shadow` never merges; `enforce` lets grants act.'),
  landing: LandingMode,
  queue: QueueSettings,
  extends: z
    .array(Extension)
    .max(32)
    .default([])
    .describe('BasePolicies: their rules are added, and cannot be removed or waived here.'),
  parameters: Parameters.default({}).describe(
    'In a base policy: the values that each repository binds, used as `$name`.',
  ),
  requires: oneOrMany(Name, 0)
    .default([])
    .describe("In a base policy: requirement ids that some rule's `satisfies` must answer."),
  agents: z.array(Agent).max(1000).default([]),
  'gate-editors': oneOrMany(Login, 0)
    .default([])
    .describe('People whose own edits of files that control the gate need no second person. Ignored in a base policy.'),
  rules: withUniqueIds(Rule).describe('Every rule that applies must pass.'),
  waivers: withUniqueIds(Waiver),
  grants: withUniqueIds(Grant).describe('Expiring permissions to merge allowed pull requests unattended.'),
});

export type PolicyFile = z.infer<typeof PolicyFile>;
export type Pin = z.infer<typeof Pin>;
export type Extension = z.infer<typeof Extension>;
export type Grant = z.infer<typeof Grant>;
export type LandingMode = z.infer<typeof LandingMode>;
export type QueueSettings = z.infer<typeof QueueSettings>;
export type Waiver = z.infer<typeof Waiver>;
