// Only replay needs these schemas. Everything else imports the types alone, and starts faster for it.
import * as z from 'zod';
import type { FeatureFacts, FeaturePartName } from '../../features/feature.ts';
import { FEATURE_PARTS } from '../../features/index.ts';
import { Instant } from '../time.ts';
import { Capabilities } from './capabilities.ts';
import { Check } from './check.ts';
import { type Part, partSchema } from './part.ts';
import { Sha } from './sha.ts';

type Frozen<T> = T extends string | number | boolean | null | undefined ? T : { readonly [K in keyof T]: Frozen<T[K]> };
type Fact<Schema extends z.ZodType> = Frozen<z.infer<Schema>>;

const text = z.string();
const count = z.int().nonnegative();
const flag = z.literal(true).optional();

const Account = z.object({
  /** As people write it: a GitHub app's login ends in `[bot]`. */
  login: text,
  id: z.int().nullable(),
  bot: z.boolean(),
});

/** A pull or merge request at one head commit, aimed at one base branch. */
const Change = z.object({
  forge: text.min(1),
  url: z.url({ protocol: /^https?$/ }),
  repo: text,
  /** The repository's id on its forge, which no rename changes. Absent from evidence of release 0.1. */
  repoId: text.optional(),
  /** The repository's default branch. Absent from evidence of release 0.1. */
  defaultBranch: text.optional(),
  number: count,
  title: text,
  author: Account,
  state: z.enum(['open', 'closed', 'merged']),
  draft: z.boolean(),
  fork: z.boolean(),
  head: Sha,
  headBranch: text,
  base: text,
  openedAt: Instant,
});

/** By the forge's clock. Null: nothing dates the head, or the base never changed. */
const History = z.object({
  headArrivedAt: Instant.nullable(),
  baseChangedAt: Instant.nullable(),
  /** The heads from which the writer's updates alone led to this one, with the patch proven the same. Newest first. */
  updatedFrom: z.array(z.object({ head: Sha, arrivedAt: Instant.nullable() })).optional(),
});

const ChangedFile = z.object({
  path: text,
  /** The other side of a rename or copy. */
  previousPath: text.nullable(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed', 'copied']),
  additions: count,
  deletions: count,
  /** Forges also count no lines for what they take to be binary. This is set where a count of none is proven true. */
  noLinesChanged: flag,
});

/** A changed path that is, or was, anything but a regular file with an unchanged mode. */
const SpecialFile = z.object({ path: text, kind: z.enum(['symlink', 'submodule', 'mode-change']) });

const Commit = z.object({
  sha: Sha,
  message: text,
  /** The account that the author's address belongs to. Anyone can type an address; see `signedBy`. */
  author: text.nullable(),
  authorEmail: text,
  /** The accounts of the author, the co-authors and the committer. */
  writers: z.array(text),
  /** The account whose signature the forge verified; the author's where the forge signed on its behalf. */
  signedBy: text.nullable(),
  /** The account that the forge saw push it. Read only for a gate editor's pull request. */
  pushedBy: text.optional(),
  merge: z.boolean(),
  /** Set on a merge of the base branch that is proven to leave the pull request's patch as it was. */
  cleanBaseMerge: flag,
});

/** A check that the forge itself requires. A null name requires a whole workflow. */
const RequiredCheck = z.object({
  name: text.nullable(),
  glob: flag,
  appId: z.int().optional(),
  workflow: text.optional(),
});

/** Text that an account posted. */
const Post = z.object({
  author: Account,
  at: Instant,
  /** Empty where the author is nobody whose words the policy reads. */
  body: text,
  editedAt: Instant.nullable(),
  /** Everyone else who edited it. Null where the forge cannot tell. */
  otherEditors: z.array(text).nullable(),
  /** Set on an answer within a discussion. */
  isReply: flag,
});

const Dismissal = z.object({
  at: Instant,
  was: z.enum(['approved', 'changes-requested']),
  /** Null where the forge would not say. Absent from evidence of release 0.1. */
  by: Account.nullable().optional(),
});

const Review = z.object({
  ...Post.shape,
  /** Unique in the pull request. Orders reviews of the same second. */
  sequence: z.number(),
  state: z.enum(['approved', 'changes-requested', 'commented', 'dismissed']),
  /** As the forge stored it: possibly short, or gone. */
  commit: text.nullable(),
  /** Null where the forge would not say. */
  canWrite: z.boolean().nullable(),
  /** When the author gained write access, where the forge can tell. */
  canWriteSince: Instant.optional(),
  dismissal: Dismissal.optional(),
});

const Thread = z.object({
  resolved: z.boolean(),
  path: text.nullable(),
  /** Who started it, and when. Absent from evidence of release 0.1. */
  opened: z.object({ by: Account, at: Instant }).optional(),
  /** Null for an open thread, and where the forge names nobody, as GitHub does for an app. */
  resolvedBy: Account.nullable().optional(),
  /** Set where its remarks are gone, and the forge does not say who deleted them. */
  deleted: flag,
});

const LabelEvent = z.object({
  label: text,
  added: z.boolean(),
  by: Account,
  at: Instant,
  /** Set where a label can be renamed with no trace, so that its name proves nothing. */
  labelId: z.int().optional(),
  /** Set where the label was edited after this event, and may have had another name. */
  editedSince: flag,
});

/** What the base branch's protection guarantees. Null: the token cannot see it. */
const Protection = z.object({
  protected: z.boolean().nullable(),
  directPushBlocked: z.boolean().nullable(),
  deletionBlocked: z.boolean().nullable(),
  gateRequired: z.boolean().nullable(),
  /** Who can merge or push past the protection. */
  bypassers: z.array(text).nullable(),
});

/** `name` is `@org/team`, in lower case. */
const Team = z.object({ name: text, members: partSchema(z.array(text)) });

/** Digests of the pull request's whole patch: as it is now, and as earlier reviews (by `sequence`) saw it. */
const Patches = z.object({
  head: text,
  reviewed: z.array(z.object({ review: z.number(), commit: text, digest: text })),
});

const BuiltInFacts = {
  /** The last is for a forge that reports a conflict and an unfinished check alike. */
  mergeability: z.enum(['clean', 'conflict', 'computing', 'conflict-or-computing']),
  /** Where the head branch points, read apart from the pull request. Null once the branch is gone. */
  branchTip: Sha.nullable(),
  history: History,
  files: z.array(ChangedFile),
  specialFiles: z.array(SpecialFile),
  commits: z.array(Commit),
  checks: z.array(Check),
  requiredChecks: z.array(RequiredCheck),
  reviews: z.array(Review),
  comments: z.array(Post),
  threads: z.array(Thread),
  labels: z.array(text),
  labelEvents: z.array(LabelEvent),
  protection: Protection,
  /** The text of CODEOWNERS on the default branch. Null where there is none. */
  codeowners: text.nullable(),
  teams: z.array(Team),
  /** Null where no approval could be carried over, so that no patch was read. */
  patches: Patches.nullable(),
  /** What is wrong with the policy as the head would leave it. Null where the pull request leaves it alone. */
  proposedPolicy: z.object({ problems: z.array(text) }).nullable(),
  /** How many commits of the base the head lacks. */
  behind: count,
  /** The checks on the base's tip. */
  baseChecks: z.array(Check),
};

export type Account = Fact<typeof Account>;
export type Change = Fact<typeof Change>;
export type ForgeName = Change['forge'];
export type History = Fact<typeof History>;
export type ChangedFile = Fact<typeof ChangedFile>;
export type SpecialFile = Fact<typeof SpecialFile>;
export type Commit = Fact<typeof Commit>;
export type Check = Fact<typeof Check>;
export type CheckState = Check['state'];
export type RequiredCheck = Fact<typeof RequiredCheck>;
export type Post = Fact<typeof Post>;
export type Review = Fact<typeof Review>;
export type Thread = Fact<typeof Thread>;
export type LabelEvent = Fact<typeof LabelEvent>;
export type Protection = Fact<typeof Protection>;
export type Team = Fact<typeof Team>;
export type Patches = Fact<typeof Patches>;

export type BuiltInPartName = keyof typeof BuiltInFacts;
export type PartName = BuiltInPartName | FeaturePartName;

/** The value of each part, when it is observed. */
export type Facts = { readonly [Name in BuiltInPartName]: Fact<(typeof BuiltInFacts)[Name]> } & Frozen<FeatureFacts>;

export type Parts = { readonly [Name in PartName]: Part<Facts[Name]> };

/** An immutable, forge-neutral, JSON-serialisable record of a pull request. */
export interface Evidence extends Parts {
  readonly change: Change;
  readonly capabilities: Capabilities;
  readonly readAt: Instant;
}

/** Evidence of release 0.1, and evidence that a program builds, may lack the capabilities. */
export type StoredEvidence = Omit<Evidence, 'capabilities'> & { readonly capabilities?: Capabilities };

const partSchemas = Object.fromEntries<z.ZodType>([
  ...Object.entries(BuiltInFacts).map(([name, schema]) => [name, partSchema<unknown>(schema)] as const),
  ...[...FEATURE_PARTS].map(([name, { schema }]) => [name, partSchema<unknown>(schema)] as const),
]);

export const EvidenceSchema = z.object({
  change: Change,
  capabilities: Capabilities.optional(),
  readAt: Instant,
  ...partSchemas,
}) as unknown as z.ZodType<StoredEvidence>;
