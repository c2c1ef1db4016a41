import { titleOf } from './causes.ts';
import type { Finding, MergeFinding } from './finding.ts';

export type FindingCounts = Record<Finding, number>;

export interface CauseCount {
  readonly cause: string;
  readonly title: string;
  readonly finding: Finding;
  /** A merge with several causes counts under each. */
  readonly merges: number;
}

/** Stands for so many merges that are alike, or for one. */
export interface CountedFinding {
  readonly count?: number;
}

export function sizeOf<Merge extends object>(merges: readonly (Merge & CountedFinding)[]): number {
  return merges.reduce((sum, { count = 1 }) => sum + count, 0);
}

export function countFindings(merges: readonly (Pick<MergeFinding, 'finding'> & CountedFinding)[]): FindingCounts {
  const counts = { clean: 0, premature: 0, unknown: 0 };
  for (const { finding, count = 1 } of merges) counts[finding] += count;
  return counts;
}

/** The causes of premature merges and then of unknown ones, the commonest first. */
export function countCauses(
  merges: readonly ({ finding: Finding; causes: readonly { cause: string }[] } & CountedFinding)[],
): CauseCount[] {
  const counts = new Map<string, CauseCount>();
  for (const { finding, causes, count = 1 } of merges)
    for (const cause of new Set(causes.map((each) => each.cause)))
      counts.set(cause, { cause, title: titleOf(cause), finding, merges: (counts.get(cause)?.merges ?? 0) + count });
  return [...counts.values()].sort((a, b) => a.finding.localeCompare(b.finding) || b.merges - a.merges);
}
