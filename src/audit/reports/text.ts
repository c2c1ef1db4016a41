import type { Finding } from '../../core/audit/finding.ts';
import { plainText } from '../../core/text/escape.ts';
import { listOf, shortSha, truncated } from '../../core/text/phrases.ts';
import type { Audit, AuditedMerge } from '../report.ts';
import { alignColumns, type Style, type Tone } from '../../system/style.ts';
import { renderAgentStats } from '../agents/table.ts';
import {
  agentName,
  otherCountsOf,
  overviewOf,
  backtestOf,
  changeName,
  dayOf,
  headlineOf,
  notesOf,
  subjectOf,
} from './wording.ts';

const TONES: Readonly<Record<Finding, Tone>> = { clean: 'green', premature: 'red', unknown: 'yellow' };
const MOST_MERGES = 50;
const MOST_PUSHES = 10;

/** The headline comes last, where a terminal leaves it in sight. */
export function auditText(audit: Audit, style: Style): string {
  const { merges, causes, agents, directPushes, problems } = audit;
  const newest = <T>(items: readonly T[], most: number, lines: (item: T) => string[]): string[] => [
    ...(items.length > most ? [style('dim', `${items.length - most} earlier ones are in --format json or html.`)] : []),
    ...items.slice(-most).flatMap(lines),
  ];
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [style('bold', title), ...lines] : [];
  const noted = merges.filter((merge) => notesOf(merge).length > 0);
  const causeRows = alignColumns(causes.map(({ title, finding, merges: count }) => [title, finding, String(count)]));
  const asides = otherCountsOf(overviewOf(audit));
  const summary = [
    `${subjectOf(audit)}: ${headlineOf(audit)}`,
    ...(asides.length > 0 ? [`Also: ${listOf(asides)}.`] : []),
    ...[backtestOf(audit) ?? []].flat(),
    ...problems.map(({ repo }) => `The audit of ${repo} is unfinished, so merges may be missing.`),
  ];
  const blocks = [
    newest(noted, MOST_MERGES, (merge) => mergeLines(merge, audit, style)),
    section(
      'Direct pushes',
      newest(directPushes, MOST_PUSHES, ({ commit, at, author, headline }) => [
        plainText(`${shortSha(commit)}  ${dayOf(at)}  ${author}  ${truncated(headline, 72)}`),
      ]),
    ),
    section(
      'Causes',
      causeRows.map((row) => row.join('  ')),
    ),
    agents.length > 0 ? [renderAgentStats(agents, style)] : [],
    summary.map((line, index) => (index === 0 ? style('bold', plainText(line)) : plainText(line))),
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

function mergeLines(merge: AuditedMerge, audit: Audit, style: Style): string[] {
  const { finding, title, mergedAt, mergedBy, url, attribution } = merge;
  const agent = attribution.by ? `, agent ${agentName(merge)} (by ${attribution.by})` : '';
  const indented = (text: string): string => `${' '.repeat(11)}${plainText(text)}`;
  return [
    `${style(TONES[finding], finding.padEnd(9))}  ${plainText(`${changeName(merge, audit)} ${truncated(title, 80)}`)}`,
    ...notesOf(merge).map((note) => indented(`${note.title}: ${note.message}`)),
    style('dim', indented(`Merged ${dayOf(mergedAt)}${mergedBy ? ` by ${mergedBy}` : ''}${agent}  ${url}`)),
  ];
}
