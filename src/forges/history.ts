// What every forge tells an audit about the past.
import type { Commit, Review } from '../core/evidence/evidence.ts';
import type { Part } from '../core/evidence/part.ts';
import type { Sha } from '../core/evidence/sha.ts';
import type { PolicyLookup } from '../core/policy/source.ts';
import type { Instant } from '../core/time.ts';
import type { Reading } from './forge.ts';
import { unusableAnswer } from './http/error.ts';

/** A merged pull request, as a list shows it. */
export interface Merge {
  readonly number: number;
  readonly url: string;
  readonly title: string;
  readonly author: { readonly login: string; readonly bot: boolean };
  readonly base: string;
  readonly mergedAt: Instant;
  readonly mergedBy: string | null;
  /** The base's tip just after the merge. */
  readonly mergeCommit: string | null;
}

export interface DefaultBranch {
  readonly name: string;
  readonly tip: Sha;
}

/** Merges, the most recently updated first. */
export interface MergePage {
  /** Read no later than the first page. */
  readonly defaultBranch: DefaultBranch;
  readonly merges: readonly (Merge & { readonly updatedAt: Instant })[];
  /** Null on the last page. `updatedAt` is that of this page's last row. */
  readonly rest: { readonly updatedAt: Instant; read(): Promise<MergePage> } | null;
}

export interface HistoryCommit {
  readonly sha: string;
  readonly parents: readonly string[];
  readonly message: string;
  readonly author: string;
  readonly committedAt: Instant;
  readonly url: string;
}

/** How a merge changed its base. */
export interface Landing {
  /** The base's tip just before. */
  readonly onto: string;
  /** Newest first: a merge commit, a squash, or the commits of a rebase. */
  readonly commits: readonly [HistoryCommit, ...HistoryCommit[]];
}

/** A merged pull request as the forge shows it today. */
export interface MergedChange {
  readonly description: string;
  /** For a forge whose list does not say. */
  readonly mergedBy?: string;
  commits(): Promise<readonly Commit[]>;
  /** Null where the head that was merged cannot be established. */
  open(landing: Part<Landing>, policyFile: Part<PolicyLookup>): Promise<MergedReading | null>;
}

export interface MergedReading extends Reading {
  /** The last instant, on the clock of this reading's facts, that came before the merge. */
  readonly asOf: Instant;
  /** Whether what landed is the head's own diff. */
  hasLandedIntact(landing: Landing): Promise<boolean>;
}

export interface MergeHistory {
  listMerges(): Promise<MergePage>;
  /** How many merges to read next. */
  batchSize(): number;
  /** One answer for each merge, in order. */
  readMerges(merges: readonly Merge[]): Promise<Part<MergedChange>[]>;
  /** A commit, and some of its nearest ancestors. */
  readCommits(from: string): Promise<HistoryCommit[]>;
  /** The policy as it was at a commit. */
  readPolicy(commit: Sha): Promise<PolicyLookup>;
  /** Whether the forge knows a merged pull request that brought the commit. */
  cameByMerge(commit: string): Promise<boolean>;
}

/** For a forge that tells only today's access: a person who cannot write now may have left since. */
export function withUndatedAccess(reviews: readonly Review[]): Review[] {
  return reviews.map((review) =>
    review.canWrite === false && !review.author.bot ? { ...review, canWrite: null } : review,
  );
}

/** Anything else would be parsed as a diff that changes nothing. */
export function expectDiff(text: string): string {
  if (text === '' || text.startsWith('diff --git ')) return text;
  throw unusableAnswer("The forge's answer is not a diff");
}
