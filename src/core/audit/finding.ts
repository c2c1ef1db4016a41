// What an audit says about one merge. It is stored in the ledger, so these schemas may only gain optional fields.
import * as z from 'zod';
import { Instant } from '../time.ts';

export const FINDINGS = ['clean', 'premature', 'unknown'] as const;

const text = z.string();

/** A gate that was broken, or a reason why the merge cannot be judged. */
export const Cause = z.object({
  /** The group that reports count by, such as `red-ci`. */
  cause: text,
  /** The policy's rule and its reason code. Null where no rule was reached. */
  rule: text.nullable(),
  code: text.nullable(),
  message: text,
});

/** What a pull request or a commit says that it reverts. */
const Claims = z.object({ commits: z.array(text), changes: z.array(z.int()) });
export type Claims = z.infer<typeof Claims>;

export const MergeFinding = z.object({
  finding: z.enum(FINDINGS),
  /** Empty for a clean merge. */
  causes: z.array(Cause),
  /** What deserves a look whatever the finding, such as a merge that went around the writer. */
  alarms: z.array(z.object({ alarm: text, message: text })),
  url: text,
  title: text,
  author: z.object({ login: text, bot: z.boolean() }),
  base: text,
  /** The branch that was merged, unless it is a fork's, and the default branch. Absent from findings of release 0.1. */
  headBranch: text.optional(),
  defaultBranch: text.optional(),
  /** Null where the merged head cannot be established. */
  head: text.nullable(),
  mergeCommit: text.nullable(),
  mergedAt: Instant,
  mergedBy: text.nullable(),
  /** The distinct trailers of the pull request's commits and its merge commit, with keys in lower case. */
  trailers: z.array(z.object({ key: text, value: text })),
  evidence: z.enum(['receipt', 'forge']),
  policy: z.object({ origin: text, commit: text.nullable(), sha256: text.nullable() }).nullable(),
  /** The combined commit on which Headlock's queue tested it, as its receipt says. */
  testedAs: text.optional(),
  /** The base's tip just before the merge. */
  onto: text.optional(),
  /** The pull request's commits, and the copies of them that landed. */
  commits: z.array(text).optional(),
  reverts: Claims.optional(),
  /** Set if a read failed, so auditing again could find more. */
  incomplete: z.literal(true).optional(),
});

export type MergeFinding = z.infer<typeof MergeFinding>;
export type Finding = MergeFinding['finding'];
export type Cause = z.infer<typeof Cause>;

/** What took a merge back: a later pull request, or a commit pushed straight to the default branch. */
export const Revert = z.object({ byChange: z.int().nullable(), byCommit: text.nullable(), url: text });
export type Revert = z.infer<typeof Revert>;

/** A commit that reached the default branch with no pull request. Its author and date are unverified. */
export const DirectPush = z.object({ commit: text, url: text, headline: text, author: text, reverts: Claims });
export type DirectPush = z.infer<typeof DirectPush>;
