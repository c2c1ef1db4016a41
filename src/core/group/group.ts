// A merge group: the commit that a queue has built from the base and some pull requests, and is about to land.
import type { ChangedFile, Check, Evidence } from '../evidence/evidence.ts';
import type { Part } from '../evidence/part.ts';
import type { Sha } from '../evidence/sha.ts';
import type { Policy } from '../policy/policy.ts';

export interface Member {
  readonly policy: Policy;
  readonly evidence: Evidence;
  /** The head that is in the queue. */
  readonly enqueuedHead: Sha;
  /** The commit that combines it with the base and all ahead of it, and that commit's checks. */
  readonly commit: Sha;
  readonly checks: Part<readonly Check[]>;
}

export interface Group {
  readonly head: Sha;
  /** Front first, so that the last one's commit is the group's. Empty if the queue has no such commit. */
  readonly members: readonly Member[];
  /** Every path that differs between the base and the group's commit. */
  readonly paths: Part<readonly string[]>;
}

/** Leaves out a member whose files are unobserved, for which `accountFor` holds the group. */
export function cumulativeFiles({ members }: Group): ChangedFile[] {
  return members.flatMap(({ evidence: { files } }) => (files.observed ? files.value : []));
}
