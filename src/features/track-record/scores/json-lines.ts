import { HeadlockError } from '../../../core/errors.ts';
import { type ScoreRow, type RowSink, rowOf, unreadableRow } from './row.ts';

export const MAX_ROW_CHARACTERS = 2 ** 20;

type Mapping = Readonly<Record<string, unknown>>;

export async function readJsonLines(texts: AsyncIterable<string>, sink: RowSink): Promise<void> {
  let number = 0;
  let rest = '';
  const place = (): string => `line ${number}`;
  const take = (line: string): void => {
    number++;
    if (line.trim()) sink(parseLine(line, place));
  };
  for await (const text of texts) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() ?? '';
    lines.forEach(take);
    if (rest.length > MAX_ROW_CHARACTERS)
      throw new HeadlockError(`line ${number + 1} is over the limit of 1 MB.`, 'Write one JSON object a line.');
  }
  take(rest);
}

function parseLine(line: string, place: () => string): ScoreRow {
  const data = objectIn(line.trim());
  if (!data) return unreadableRow(`${place()}: ${whyNoObject(line.trim())}`);
  const cohort = valueIn(data, 'cohort');
  const nested = typeof cohort === 'object' && cohort !== null ? (cohort as Mapping) : null;
  return rowOf((name) => valueIn(data, name) ?? (nested && valueIn(nested, name)), place);
}

export function objectIn(text: string): Mapping | null {
  // A thrown error costs as much as fifty rows, and a file of the wrong kind would throw on every line.
  if (!text.startsWith('{') || !text.endsWith('}')) return null;
  try {
    return JSON.parse(text) as Mapping;
  } catch {
    return null;
  }
}

export function whyNoObject(text: string): string {
  if (text.includes('\r')) return 'it holds a lone carriage return, where lines must end in LF or CRLF';
  if (text.startsWith('[')) return 'it starts a JSON list, where each line must be one object';
  return text.endsWith('},') ? 'it ends in a comma, where each line must be one object' : 'it is not one JSON object';
}

/** In any letter case. */
export function valueIn(data: Mapping, name: string): unknown {
  if (Object.hasOwn(data, name)) return data[name];
  for (const key in data) if (key.length === name.length && key.toLowerCase() === name) return data[key];
  return undefined;
}
