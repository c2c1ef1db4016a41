// What is known of a branch, on any forge.
import type { Change } from '../../../core/evidence/evidence.ts';
import type { Part } from '../../../core/evidence/part.ts';
import type { Sha } from '../../../core/evidence/sha.ts';

export interface BranchChange extends Pick<Change, 'number' | 'url' | 'state' | 'draft'> {
  /** Of a merged change, the head that was merged. Null where that cannot be established. */
  readonly head: Sha | null;
  /** Each is a branch of this repository, or null for one of another: a fork's `main` is not ours. */
  readonly from: string | null;
  readonly into: string | null;
}

export interface BranchCommit {
  readonly sha: string;
  readonly parents: readonly string[];
  readonly title: string;
}

/** A tip beside the default branch. */
export interface Comparison {
  readonly relation: 'contained' | 'ahead' | 'diverged';
  /** The newest commits that the default branch lacks, oldest first. Empty unless they were asked for. */
  readonly commits: readonly BranchCommit[];
  /** Whether there are older ones too. */
  readonly isCut: boolean;
}

export interface ListedBranch {
  readonly name: string;
  readonly tip: Part<Sha>;
  readonly isProtected: Part<boolean>;
  /** Those that come from it, in any state. */
  readonly changes: Part<readonly BranchChange[]>;
}

export interface BranchFacts extends ListedBranch {
  readonly defaultBranch: string;
  /** The open changes that come from it or are aimed at it. */
  readonly open: Part<readonly BranchChange[]>;
  /** Null if nobody asked, as the rest settles the state. */
  readonly comparison: Part<Comparison> | null;
}
