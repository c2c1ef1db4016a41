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

export function countFindings(merges: readonly Pick<MergeFinding, 'finding'>[]): FindingCounts {
  const counts = { clean: 0, premature: 0, unknown: 0 };
  for (const { finding } of merges) counts[finding]++;
  return counts;
}

/** The causes of premature merges and then of unknown ones, the commonest first. */
export function countCauses(merges: readonly Pick<MergeFinding, 'finding' | 'causes'>[]): CauseCount[] {
  const counts = new Map<string, CauseCount>();
  for (const { finding, causes } of merges)
    for (const cause of new Set(causes.map((each) => each.cause)))
      counts.set(cause, { cause, title: titleOf(cause), finding, merges: (counts.get(cause)?.merges ?? 0) + 1 });
  return [...counts.values()].sort((a, b) => a.finding.localeCompare(b.finding) || b.merges - a.merges);
}
