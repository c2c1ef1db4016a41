// What every format of an audit says in the same words. All of it may hold others' text.
import { nameOf } from '../agents/agent.ts';
import { titleOf } from '../../core/audit/causes.ts';
import { sizeOf } from '../../core/audit/counts.ts';
import { countOf, listOf, shortSha } from '../../core/text/phrases.ts';
import type { Instant } from '../../core/time.ts';
import type { Audit, AuditedMerge, Overview } from '../report.ts';
import { STRANDED } from '../stranded.ts';

export function dayOf(at: Instant): string {
  return new Date(at).toISOString().slice(0, 10);
}

export function share(rate: number): string {
  // Nothing short of all reads as 100%.
  return `${(rate < 1 ? Math.min(rate * 100, 99.9) : 100).toFixed(1)}%`;
}

export function repoName(url: string): string {
  return url.replace(/^\w+:\/\/[^/]+\//, '');
}

export function subjectOf({ repositories }: Audit): string {
  return listOf(repositories.map(repoName), 3);
}

export function headlineOf({ merges, since, counts: { clean, premature, unknown } }: Audit): string {
  return `${countOf(merges.length, 'merge')} since ${dayOf(since)}: ${clean} clean, ${premature} premature, ${unknown} unknown.`;
}

export function changeName(
  { repo, number }: Pick<AuditedMerge, 'repo' | 'number'>,
  { repositories }: Pick<Audit, 'repositories'>,
): string {
  return `${repositories.length > 1 ? repoName(repo) : ''}#${number}`;
}

export function agentName({ attribution }: AuditedMerge): string {
  return attribution.agent ? nameOf(attribution.agent) : '';
}

export interface MergeNote {
  readonly title: string;
  readonly message: string;
}

/** All that there is to say against a merge. Empty for most. */
export function notesOf({ causes, alarms, revertedBy, was, finding }: AuditedMerge): MergeNote[] {
  const revert = revertedBy && (revertedBy.byChange ? `#${revertedBy.byChange}` : shortSha(revertedBy.byCommit ?? ''));
  const unsaid = alarms.filter(({ alarm }) => !causes.some(({ cause }) => cause === alarm));
  return [
    ...(was && was !== finding
      ? [{ title: 'Flips', message: `The merge is ${was} under the policy then in force.` }]
      : []),
    ...causes.map(({ cause, message }) => ({ title: titleOf(cause), message })),
    ...unsaid.map(({ message }) => ({ title: 'Alarm', message })),
    ...(revert ? [{ title: 'Reverted', message: `${revert} reverted it.` }] : []),
  ];
}

export function overviewOf({ merges, directPushes, ...audit }: Audit): Overview {
  const counted = merges.map(({ finding, mergedAt, evidence, alarms, revertedBy }) => {
    return { finding, mergedAt, evidence, alarms, isReverted: revertedBy !== null };
  });
  return { ...audit, merges: counted, directPushes: directPushes.length };
}

/** The counts other than findings. Zeros are left out. */
export function otherCountsOf({ merges, directPushes }: Overview): string[] {
  const alarmed = (name: string): number =>
    sizeOf(merges.filter(({ alarms }) => alarms.some(({ alarm }) => alarm === name)));
  const asides: [number, string, string?][] = [
    [directPushes, 'direct push', 'direct pushes'],
    [sizeOf(merges.filter(({ isReverted }) => isReverted)), 'reverted merge'],
    [alarmed('around-writer'), 'merge around the writer', 'merges around the writer'],
    [alarmed('landed-differs'), 'landed diff that differs', 'landed diffs that differ'],
    [alarmed(STRANDED), 'merge not on the default branch', 'merges not on the default branch'],
    [sizeOf(merges.filter(({ evidence }) => evidence === 'receipt')), 'merge with a receipt', 'merges with a receipt'],
  ];
  return asides.filter(([count]) => count > 0).map((aside) => countOf(...aside));
}

export function backtestOf({ backtest, counts, merges }: Audit): string | null {
  if (!backtest) return null;
  const { policy, flips, unattended } = backtest;
  const part = (count: number): string => `${count} of ${merges.length} (${share(count / (merges.length || 1))})`;
  const alone =
    policy.grants > 0
      ? `${part(unattended)} could have merged unattended.`
      : `The policy has no grant; with one, up to ${part(counts.clean)} could have merged unattended.`;
  return `Backtest of ${policy.path}: ${countOf(flips.length, 'finding')} would flip. ${alone}`;
}
