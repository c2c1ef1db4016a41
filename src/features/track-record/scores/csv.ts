import { pipeline } from 'node:stream/promises';
import { CsvError, type Options, parse } from 'csv-parse';
import { HeadlockError } from '../../../core/errors.ts';
import { MAX_ROW_CHARACTERS } from './json-lines.ts';
import { type RowSink, rowOf, unreadableRow } from './row.ts';

const HEAD_CHARACTERS = 16 * 1024;

export async function readCsv(texts: AsyncGenerator<string>, sink: RowSink): Promise<void> {
  const head = await readStart(texts);
  if (!head.trim()) return;
  const lines = head.split(/(?<=\n|\r(?!\n))/);
  const line = lines.slice(0, 20).findIndex(isHeader);
  if (line < 0) throw new HeadlockError('it has no header with the columns "at" and "passed".', 'Add the header.');
  // A title may hold anything. Empty lines in its place keep the parser's line numbers true.
  const table = '\n'.repeat(line) + lines.slice(line).join('');
  const parser = parse({
    delimiter: separatorOf(lines[line] ?? ''),
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    trim: true,
    max_record_size: MAX_ROW_CHARACTERS,
  });
  const take = recordReader(sink);
  parser.on('data', (cells: string[]) => {
    try {
      take(cells);
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  async function* whole(): AsyncGenerator<string> {
    yield table;
    yield* texts;
  }
  await pipeline(whole(), parser).catch((error: unknown) => {
    // Past a broken quote, nobody can tell how many rows there are.
    throw error instanceof CsvError ? new HeadlockError(`it is not valid CSV: ${error.message}.`, 'Fix it.') : error;
  });
}

async function readStart(texts: AsyncGenerator<string>): Promise<string> {
  let head = '';
  while (head.length < HEAD_CHARACTERS) {
    const text = await texts.next();
    if (text.done) break;
    head += text.value;
  }
  return head;
}

function isHeader(line: string): boolean {
  const names = line
    .toLowerCase()
    .split(/[,;\t|]/)
    .map((name) => name.replaceAll('"', '').trim());
  return names.includes('at') && names.includes('passed');
}

/** The library's search throws on quotes and on letters beyond ASCII, so it is shown the header's punctuation alone. */
function separatorOf(header: string): Options['delimiter'] {
  const parser = parse({ delimiter_auto: { size: 0 } });
  parser.end(header.replace(/[^,;\t|]/g, ''));
  return parser.options.delimiter;
}

/** Takes the header, then each row. Rows are numbered as a spreadsheet shows them. */
function recordReader(sink: RowSink): (cells: readonly string[]) => void {
  let names: readonly string[] | null = null;
  let number = 0;
  const place = (): string => `row ${number}`;
  return (cells) => {
    number++;
    if (cells.every((cell) => cell === '')) return;
    if (!names) {
      names = columnNames(cells);
      return;
    }
    const columns = names;
    if (cells.length < columns.length || cells.some((cell, index) => index >= columns.length && cell !== ''))
      sink(unreadableRow(`${place()} has ${cells.length} cells for ${columns.length} columns`));
    else sink(rowOf((name) => cells[columns.indexOf(name)], place));
  };
}

function columnNames(cells: readonly string[]): string[] {
  const names = cells.slice(0, cells.findLastIndex(Boolean) + 1).map((name) => name.trim().toLowerCase());
  const repeated = names.toSorted().find((name, index, sorted) => name && name === sorted[index + 1]);
  if (repeated) throw new HeadlockError(`it has two columns named "${repeated}".`, 'Rename one of them.');
  return names;
}
