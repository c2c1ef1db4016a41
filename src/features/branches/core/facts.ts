import type { BranchChange, Comparison, ListedBranch } from '../../../core/branches.ts';
import type { Part } from '../../../core/evidence/part.ts';

export interface BranchFacts extends ListedBranch {
  readonly defaultBranch: string;
  /** The open changes that come from it or are aimed at it. */
  readonly open: Part<readonly BranchChange[]>;
  /** Null if nobody asked, as the rest settles the state. */
  readonly comparison: Part<Comparison> | null;
}
