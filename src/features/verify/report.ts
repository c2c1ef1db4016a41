import { markdownText, plainText } from '../../core/text/escape.ts';
import { countOf, shortSha } from '../../core/text/phrases.ts';
import { CODES, isKnownCode } from './core/verification/codes.ts';
import { DIMENSION_TITLES, DIMENSIONS, type DimensionStatus } from './core/verification/dimensions.ts';
import type { FindingComparison, Side, VerifyResult } from './core/verification/result.ts';
import { alignColumns, type Style, type Tone } from '../../system/style.ts';

const CLASSES = ['new', 'changed', 'resolved', 'unchanged'] as const;
const TONES: Readonly<Record<DimensionStatus, Tone>> = {
  pass: 'green',
  fail: 'red',
  partial: 'yellow',
  skip: 'dim',
  missing: 'dim',
};

type Row = [title: string, status: DimensionStatus, need: string, why: string];

export function verifyText(result: VerifyResult, written: readonly string[], style: Style): string {
  const rows = rowsOf(result);
  const table = alignColumns(rows).map(([title, status = '', ...rest], index) =>
    `  ${[title, style(TONES[rows[index]?.[1] ?? 'missing'], status), ...rest].join('  ')}`.trimEnd(),
  );
  const paragraphs = [
    [style(result.verdict === 'pass' ? 'green' : 'red', plainText(headline(result)))],
    result.reasons.map(({ message, next }) => `  ${message} ${next}`),
    table,
    [...notesOf(result), plainText(`Wrote ${written.join(', ')}.`)],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export function verifyMarkdown(result: VerifyResult): string {
  const { base, head, comparison } = result;
  const sides = (title: string, valueOf: (side: Side) => string | null | undefined): string[] => [
    title,
    ...[base, head].map((side) => valueOf(side) || 'none'),
  ];
  const pins = (['policy', 'verifier', 'trust', 'witness'] as const).flatMap((name) =>
    result[name] ? [[name, code(result[name].sha256)]] : [],
  );
  const blocks = [
    `### ${markdownText(headline(result))}`,
    result.reasons.map(({ message, next }) => `- **${markdownText(message)}** ${next}`).join('\n'),
    table(
      ['Dimension', 'Status', 'Needed', 'Why'],
      rowsOf(result).map((row) => row.map(markdownText)),
    ),
    ...notesOf(result),
    comparison ? table(['Finding', 'Dimension', 'Code', 'Fingerprint'], differencesOf(comparison)) : '',
    table(
      ['', 'Base', 'Head'],
      [
        sides('Given as', ({ label }) => (label === null ? 'a folder' : markdownText(label))),
        sides('Commit', ({ commit, kind }) => commit && code(commit) + (kind === 'folder' ? ', or edits to it' : '')),
        sides('Snapshot', ({ snapshot }) => snapshot && code(snapshot.sha256)),
        sides('Logical projection', ({ snapshot }) => snapshot && code(snapshot.projection)),
        sides("Verifier's projection", ({ projections }) => projections.map(code).join(' ')),
      ],
    ),
    table(['Pinned', 'SHA-256'], pins),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function headline({ verdict, profile, base, head }: VerifyResult): string {
  const name = ({ kind, commit, snapshot }: Side): string =>
    kind === 'revision' ? shortSha(commit ?? '') : `folder${snapshot ? ` ${shortSha(snapshot.sha256)}` : ''}`;
  return `${verdict === 'pass' ? 'Passed' : 'Denied'} under ${profile}: ${name(base)} to ${name(head)}`;
}

function rowsOf({ dimensions, invariants }: VerifyResult): Row[] {
  const rows = DIMENSIONS.map((dimension): Row => {
    const { status, required, code } = dimensions[dimension];
    const why = code !== null && isKnownCode(code) ? CODES[code] : (code ?? '');
    return [DIMENSION_TITLES[dimension], status, required ? 'required' : 'optional', why];
  });
  return [...rows, ...invariants.map(({ id, status }): Row => [`Invariant ${id}`, status, 'required', ''])];
}

function notesOf({ comparison, coverage, network }: VerifyResult): string[] {
  const notes = [
    comparison
      ? `Findings: ${CLASSES.map((name) => `${comparison[name].count} ${name}`).join(', ')}.`
      : 'Base and head were not compared.',
    network === 'denied' ? 'The verifier had no network.' : 'This system could not deny the verifier the network.',
  ];
  if (!coverage) return notes;
  const covered = `Receipts cover a baseline (receipt ${coverage.baseline}) and ${countOf(coverage.transitions, 'transition')}`;
  return [...notes, `${covered}. They prove nothing of what came before the baseline.`];
}

function differencesOf(comparison: FindingComparison): string[][] {
  return CLASSES.filter((name) => name !== 'unchanged').flatMap((name) => {
    const { count, findings } = comparison[name];
    const rows = findings.map((found) => [name, found.dimension, code(found.code), code(found.fingerprint)]);
    return count > findings.length ? [...rows, [name, `and ${count - findings.length} more`, '', '']] : rows;
  });
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return '';
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function code(text: string): string {
  return `\`${text}\``;
}
