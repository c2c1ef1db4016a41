import type { BranchChange } from './facts.ts';

/** Finds the changes that have a branch on one of the given sides. */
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
