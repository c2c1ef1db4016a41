import type { MergeResult } from './merger.ts';
import type { Sweep } from '../sweep/index.ts';
import { markdownText, plainText } from '../../core/text/escape.ts';
import { countOf } from '../../core/text/phrases.ts';
import { decisionMarkdown } from '../check/report-markdown.ts';
import { decisionText } from '../check/report-text.ts';
import { alignColumns, type Style, type Tone } from '../../system/style.ts';

const TONES: Readonly<Record<string, Tone>> = { passed: 'green', pending: 'yellow' };

function labelOf({ action, outcome }: MergeResult): string {
  return action !== 'none' ? action : outcome.status === 'pending' ? 'waiting' : 'held';
}

function headingOf({ action }: MergeResult): string {
  return action === 'none' ? 'not merged' : action;
}

function adviceOf({ outcome: { next, code }, receipt }: MergeResult): string[] {
  return [
    ...(next ? [`Next: ${next} [${code}]`] : []),
    ...(receipt ? [`Receipt: headlock receipt show ${receipt.seq}`] : []),
  ];
}

export function mergeText(result: MergeResult, style: Style, width?: number): string {
  const { decision, outcome } = result;
  const heading = style('bold', style(TONES[outcome.status] ?? 'red', headingOf(result).toUpperCase()));
  const advice = adviceOf(result).map((line) => style('cyan', plainText(line)));
  return [decisionText(decision, style, width), '', `${heading}  ${plainText(outcome.message)}`, ...advice].join('\n');
}

export function mergeMarkdown(result: MergeResult): string {
  const lines = [result.outcome.message, ...adviceOf(result)].map(markdownText);
  return [decisionMarkdown(result.decision), `#### Merge: ${headingOf(result)}`, ...lines].join('\n\n');
}

/** All that `check` prints, with what was done. */
export function mergeJson({ decision, action, outcome, grant, commit, receipt }: MergeResult): object {
  return { action, outcome, grant: grant ?? null, commit: commit ?? null, receipt: receipt?.seq ?? null, ...decision };
}

export function sweepJson({ repo, changes, failures }: Sweep): object {
  return {
    repo,
    changes: changes.map((result) => ({ number: result.decision.change.number, ...mergeJson(result) })),
    failures,
  };
}

function sweepRows({ changes, failures }: Sweep): string[][] {
  return [
    ...changes.map((result) => [`#${result.decision.change.number}`, labelOf(result), result.outcome.message]),
    ...failures.map(({ number, message, next }) => [
      number === null ? 'list' : `#${number}`,
      'error',
      `${message} ${next}`,
    ]),
  ];
}

function tally({ repo }: Sweep, rows: readonly string[][]): string {
  const labels = rows.map(([, label]) => label);
  const counts = [...new Set(labels)].map((label) => `${labels.filter((each) => each === label).length} ${label}`);
  return rows.length === 0
    ? `${repo} has no open pull request.`
    : `${repo}, ${countOf(rows.length, 'pull request')}: ${counts.join(', ')}.`;
}

export function sweepText(sweep: Sweep, style: Style): string {
  const rows = sweepRows(sweep);
  const lines = alignColumns(rows.map((row) => row.map(plainText))).map((row) => row.join('  '));
  return [...lines, style('bold', plainText(tally(sweep, rows)))].join('\n');
}

export function sweepMarkdown(sweep: Sweep): string {
  const rows = sweepRows(sweep);
  const items = rows
    .map((row) => row.map(markdownText))
    .map(([name, label, text]) => `- **${label}** ${name}: ${text}`);
  return ['### Headlock: sweep', '', markdownText(tally(sweep, rows)), '', ...items].join('\n');
}
