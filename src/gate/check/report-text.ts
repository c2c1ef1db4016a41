import type { Decision, Ruling, Verdict } from '../../core/decide.ts';
import type { Status } from '../../core/result.ts';
import { plainText } from '../../core/text/escape.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { describePolicy, type ResultRow, rowsOf } from './rows.ts';
import type { Style, Tone } from '../../system/style.ts';

const VERDICT_TONES: Readonly<Record<Verdict, Tone>> = { allow: 'green', wait: 'yellow', hold: 'red' };
const STATUS_TONES: Readonly<Record<Status, Tone>> = {
  passed: 'green',
  pending: 'yellow',
  failed: 'red',
  unknown: 'magenta',
  skipped: 'dim',
};
const STATUS_WIDTH = 'unknown  '.length;
const NARROWEST_TEXT = 30;

/** `width` is the terminal's. Without one, nothing is wrapped, so that a sentence can be searched for. */
export function decisionText(decision: Decision, style: Style, width = Infinity): string {
  const { change, policy } = decision;
  const detail = `${shortSha(change.head)} into ${change.base}, under ${describePolicy(policy)}`;
  return rulingText(decision, [`${change.repo}#${change.number}  ${change.title}`, detail], style, width);
}

export function rulingText(
  ruling: Ruling,
  [title, detail]: readonly [string, string],
  style: Style,
  width?: number,
): string {
  const { verdict, retryAt } = ruling;
  return [
    `${style('bold', style(VERDICT_TONES[verdict], verdict.toUpperCase()))}  ${plainText(title)}`,
    style('dim', plainText(detail)),
    '',
    ...rowsText(rowsOf(ruling), style, width),
    ...(retryAt ? ['', `This may change by itself at ${retryAt}.`] : []),
  ].join('\n');
}

export function rowsText(rows: readonly ResultRow[], style: Style, width = Infinity): string[] {
  const idWidth = Math.max(...rows.map(({ id }) => plainText(id).length)) + 2;
  return rows.flatMap((row) => rowLines(row, idWidth, style, width));
}

function rowLines(
  { depth, id, status, message, advice }: ResultRow,
  idWidth: number,
  style: Style,
  width: number,
): string[] {
  const label = style(STATUS_TONES[status], status.padEnd(STATUS_WIDTH));
  const indent = depth === 0 ? 0 : STATUS_WIDTH + idWidth + 2 * (depth - 1);
  const lead = depth === 0 ? label + style('bold', plainText(id).padEnd(idWidth)) : ' '.repeat(indent) + label;
  const margin = indent + STATUS_WIDTH + (depth === 0 ? idWidth : 0);
  const room = Math.max(width - margin, NARROWEST_TEXT);
  const lines = [
    ...wrap(plainText(message), room),
    ...(advice
      ? wrap(plainText(`Next: ${advice.next} [${advice.code}]`), room).map((line) => style('cyan', line))
      : []),
  ];
  return lines.map((line, index) => (index === 0 ? lead : ' '.repeat(margin)) + line);
}

function wrap(text: string, room: number): string[] {
  return text.length <= room ? [text] : (text.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? []);
}
