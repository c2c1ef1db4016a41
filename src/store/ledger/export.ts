import * as z from 'zod';
import { HeadlockError } from '../../core/errors.ts';
import { parseJson } from '../signing/json.ts';
import type { Entry, Row } from './entry.ts';
import { FORMAT, refuseNewerFormat } from './schema.ts';
import type { Snapshot } from './verify.ts';

// An export is JSON Lines: a header with the head, so that a file cut short shows, then one entry a line.

const Versioned = z.object({ type: z.literal('headlock-ledger'), format: z.int() });
const Header = Versioned.extend({ head: z.strictObject({ seq: z.int(), hash: z.string() }) });

const Line = z.strictObject({
  seq: z.int(),
  at: z.string(),
  kind: z.string(),
  repo: z.string(),
  number: z.int().nullable(),
  key: z.string().nullable(),
  body: z.unknown().refine((body) => body !== undefined),
  prev: z.string(),
  hash: z.string(),
});

export class UnreadableLine extends Error {}

/** A body that is no longer JSON stays as text, so that a damaged ledger can still be examined. */
export function entryOf(row: Row): Entry {
  const body = parseJson(row.body);
  return body === undefined ? row : { ...row, body };
}

export async function* exportLines({ head, rows }: Snapshot): AsyncGenerator<string> {
  const header: z.infer<typeof Header> = { type: 'headlock-ledger', format: FORMAT, head };
  yield `${JSON.stringify(header)}\n`;
  for await (const row of rows) yield `${JSON.stringify(entryOf(row))}\n`;
}

/** The rows throw `UnreadableLine` at a line that is no entry. */
export async function readExport(lines: AsyncIterable<string>, name: string): Promise<Snapshot> {
  const values = valuesOf(lines);
  const first = await values.next();
  const value = first.done ? undefined : first.value.value;
  refuseNewerFormat(Versioned.safeParse(value).data?.format ?? FORMAT, name);
  const header = Header.safeParse(value).data;
  if (header) return { head: header.head, rows: rowsOf(values) };
  throw new HeadlockError(
    `${name} does not begin as a ledger export does.`,
    'Give a file that `headlock ledger export` wrote. For a SQLite ledger, set HEADLOCK_LEDGER instead.',
  );
}

async function* valuesOf(lines: AsyncIterable<string>): AsyncGenerator<{ line: number; value: unknown }> {
  let line = 0;
  for await (const text of lines) {
    line++;
    if (text.trim()) yield { line, value: parseJson(text.trim()) };
  }
}

async function* rowsOf(values: ReturnType<typeof valuesOf>): AsyncGenerator<Row> {
  for await (const { line, value } of values) {
    const entry = Line.safeParse(value).data;
    if (!entry) throw new UnreadableLine(`Line ${line} is not a whole ledger entry.`);
    yield { ...entry, body: JSON.stringify(entry.body) };
  }
}
