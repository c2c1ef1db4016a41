// What any forge can tell of a branch.
import type { Change } from './evidence/evidence.ts';
import type { Part } from './evidence/part.ts';
import type { Sha } from './evidence/sha.ts';

export interface BranchChange extends Pick<Change, 'number' | 'url' | 'state' | 'draft'> {
  /** Of a merged pull request, the head that was merged. Null where that cannot be established. */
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

/** A branch's tip compared with the default branch. */
export interface BranchComparison {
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
  /** The pull requests opened from this branch, in any state. */
  readonly changes: Part<readonly BranchChange[]>;
}

/** Finds the pull requests that have a branch on one of the given sides. */
export function changesByBranch<T extends BranchChange>(
  changes: readonly T[],
  ...sides: readonly ('from' | 'into')[]
): (branch: string) => T[] {
  const groups = new Map<string | null, T[]>();
  for (const change of changes)
    for (const name of new Set(sides.map((side) => change[side]))) {
      if (!groups.has(name)) groups.set(name, []);
      groups.get(name)?.push(change);
    }
  return (branch) => groups.get(branch) ?? [];
}
