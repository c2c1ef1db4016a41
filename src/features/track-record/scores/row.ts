// One judged outcome, whatever its source, and how its cells are read.
import { truncated } from '../../../core/text/phrases.ts';

export type Labeller = 'human' | 'model';

export interface ScoreRow {
  readonly id: string | null;
  /** In milliseconds. Null where it cannot be read. */
  readonly at: number | null;
  /** Null where the outcome has no label. */
  readonly passed: boolean | null;
  readonly labeller: Labeller | null;
  /** Set where it cannot be read in full: where it is, and why. */
  readonly fault: string | null;
  /** A field's text, by its name in lower case. Null for a row whose cohort cannot be told. */
  readonly field: ((name: string) => string | null) | null;
}

export type RowSink = (row: ScoreRow) => void;

const VERDICTS = new Map([
  ...['true', 'yes', 'y', 'pass', 'passed', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', 'fail', 'failed', '0'].map((word) => [word, false] as const),
]);

const YEAR_FIRST =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:Z|UTC|([+-])(\d\d):?(\d\d)?)?)?$/i;
const EPOCH = /^\d{9,13}(\.\d+)?$/;

/** A cell as trimmed text. Null where it is empty, or is not a single value. */
export function textOf(cell: unknown): string | null {
  if (typeof cell === 'string') return cell.trim() || null;
  return typeof cell === 'number' || typeof cell === 'boolean' ? String(cell) : null;
}

export function verdictOf(cell: unknown): boolean | null {
  return typeof cell === 'boolean' ? cell : (VERDICTS.get(textOf(cell)?.toLowerCase() ?? '') ?? null);
}

/** Year first, in UTC unless a zone is given; or Unix seconds or milliseconds. 01/02/2027 could be either month. */
export function timeOf(cell: unknown): number | null {
  const text = textOf(cell) ?? '';
  const parts = YEAR_FIRST.exec(text);
  if (!parts) return EPOCH.test(text) ? Number(text) * (Number(text) < 1e11 ? 1000 : 1) : null;
  const part = (index: number): number => Number(parts[index] ?? 0);
  const day = Date.UTC(part(1), part(2) - 1, part(3));
  if (new Date(day).getUTCMonth() !== part(2) - 1 || part(4) > 23 || part(5) > 59 || part(6) >= 61) return null;
  const zoneMinutes = (parts[7] === '-' ? -1 : 1) * (part(8) * 60 + part(9));
  return day + (part(4) * 60 + part(5) - zoneMinutes) * 60_000 + Math.floor(part(6) * 1000);
}

export function unreadableRow(fault: string): ScoreRow {
  return { id: null, at: null, passed: null, labeller: null, fault, field: null };
}

/** The row that a file's cells make. `place` is asked only if one of them is at fault. */
export function rowOf(cell: (name: string) => unknown, place: () => string): ScoreRow {
  const at = timeOf(cell('at'));
  const passed = verdictOf(cell('passed'));
  const who = textOf(cell('labeller') ?? cell('labeler'))?.toLowerCase();
  const labeller = who === 'human' || who === 'model' ? who : null;
  const fault =
    (at === null && whyUnfit('at', cell('at'), 'a time written year first, such as 2027-01-31T09:00:00Z')) ||
    (passed === null && whyUnfit('passed', cell('passed'), 'true or false')) ||
    (who && !labeller && whyUnfit('labeller', who, 'human or model'));
  const field = (name: string): string | null => textOf(cell(name));
  return { id: field('id'), at, passed, labeller, fault: fault ? `${place()}: ${fault}` : null, field };
}

export function whyUnfit(name: string, value: unknown, expected: string): string {
  if (value === undefined || value === null || value === '') return `"${name}" is missing`;
  return `"${name}" is ${truncated(JSON.stringify(value), 40)}, not ${expected}`;
}
