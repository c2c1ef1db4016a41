import type { BranchChange, BranchComparison, ListedBranch } from '../../../core/branches.ts';
import type { Part } from '../../../core/evidence/part.ts';

export interface BranchFacts extends ListedBranch {
  readonly defaultBranch: string;
  /** The open pull requests that come from it or are aimed at it. */
  readonly open: Part<readonly BranchChange[]>;
  /** Null if it was not fetched, because the other facts settle the state. */
  readonly comparison: Part<BranchComparison> | null;
}
