// Merges into another branch that never went on to the default one, as when a stack's parent had already merged.
import type { MergeFinding } from '../core/audit/finding.ts';
import { isAfter } from '../core/time.ts';
import type { FindingEntry } from './findings.ts';

export const STRANDED = 'not-on-default-branch';

/** By `${home} ${number}`. */
export type Stranded = Map<string, MergeFinding['alarms']>;

/**
 * Computed from all the findings of one home. It is not stored, since a later merge can still bring the commits to the
 * default branch.
 */
export function strandedAlarms(home: string, entries: readonly FindingEntry[]): Stranded {
  const findings = entries.map(({ number, body }) => ({ number, ...body }));
  const today = findings.findLast(({ defaultBranch }) => defaultBranch)?.defaultBranch;
  const isDirect = ({ base, defaultBranch = today ?? base }: MergeFinding): boolean => base === defaultBranch;
  const stranded = new Set(findings.filter((finding) => !isDirect(finding)));
  const arrived = findings.filter(isDirect);
  // The list grows as it is walked, so a stack of any height is followed.
  for (const carrier of arrived) {
    for (const merge of stranded) {
      if (!carries(carrier, merge)) continue;
      stranded.delete(merge);
      arrived.push(merge);
    }
  }
  return new Map(
    [...stranded].map((merge) => {
      const message = `The pull request merged into ${merge.base}, and no later pull request has brought it to ${today}.`;
      return [`${home} ${merge.number}`, [{ alarm: STRANDED, message }]];
    }),
  );
}

/** A rebase gives the commits new ids, so a later merge of the branch itself counts too. */
function carries({ commits = [], headBranch, mergedAt }: MergeFinding, merge: MergeFinding): boolean {
  if (merge.mergeCommit !== null && commits.includes(merge.mergeCommit)) return true;
  return headBranch === merge.base && isAfter(mergedAt, merge.mergedAt);
}
