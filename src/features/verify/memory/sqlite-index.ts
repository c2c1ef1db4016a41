import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Database } from 'sql.js';
import { sha256 } from '../../../core/digest.ts';
import { HeadlockError, messageOf } from '../../../core/errors.ts';
import { readUserBytes, replaceFile } from '../../../system/files.ts';
import { type DimensionResult, because, type NoteFinding, failing, faultAt } from './finding.ts';
import { INDEX_FILE, MAX_STORE_MEGABYTES } from './folder.ts';
import type { MemoryNote } from './notes.ts';

const VERSION = 1;
const SCHEMA = `
  PRAGMA user_version = ${VERSION};
  CREATE TABLE notes (path TEXT PRIMARY KEY, sha256 TEXT NOT NULL, id TEXT, live INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE facts (path TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL);`;
const COLUMNS = { notes: ['path', 'sha256', 'id', 'live'], facts: ['path', 'name', 'value'] };
const TABLES = ['notes', 'facts'] as const;
const LOG_MODE_BYTES = [18, 20] as const;

type Row = [path: string, ...rest: (string | number | null)[]];

/** The notes, and which of them are live. */
export interface Indexed {
  readonly notes: readonly MemoryNote[];
  readonly live: readonly MemoryNote[];
}

export async function writeIndex(root: string, indexed: Indexed): Promise<void> {
  const path = join(root, INDEX_FILE);
  if (isBusy(path)) throw new HeadlockError('Another program is writing to the index.', 'Close it, then try again.');
  const database = await openInMemory();
  database.run(`${SCHEMA} BEGIN`);
  for (const table of TABLES) {
    const insert = database.prepare(`INSERT INTO ${table} VALUES (${COLUMNS[table].map(() => '?').join()})`);
    for (const row of rowsOf(table, indexed)) insert.run(row);
  }
  database.run('COMMIT');
  mkdirSync(dirname(path), { recursive: true });
  await replaceFile(path, database.export());
  database.close();
}

/** Reads the index into memory, so no file is made or changed next to it. */
export async function checkIndex(root: string, indexed: Indexed): Promise<DimensionResult> {
  const path = join(root, INDEX_FILE);
  if (!existsSync(path)) return because('pass', 'index-absent');
  if (isBusy(path)) return because('partial', 'index-busy');
  // With no log next to it, a file in write-ahead mode reads the same in the plain mode that memory needs.
  const bytes = await readUserBytes(path, MAX_STORE_MEGABYTES);
  bytes.subarray(...LOG_MODE_BYTES).fill(1);
  const database = await openInMemory(bytes);
  try {
    const version = Number(database.exec('PRAGMA user_version')[0]?.values[0]?.[0]);
    if (version > VERSION) throw new Error(`it has version ${version}, which needs a newer headlock-memory`);
    return failing(driftOf(database, indexed));
  } catch (error) {
    return faultAt({ path: INDEX_FILE, line: 1 }, 'index-drift', `The index cannot be read: ${messageOf(error)}.`);
  } finally {
    database.close();
  }
}

/** The findings share one key: to a reviewer the index is one aggregate, which has changed or has not. */
function driftOf(database: Database, indexed: Indexed): NoteFinding[] {
  const drifted = new Map<string, string>();
  for (const table of TABLES) {
    const surplus = new Map<string, number>();
    const count = (row: unknown, change: number): void => {
      const key = JSON.stringify(row);
      const sum = (surplus.get(key) ?? 0) + change;
      if (sum === 0) surplus.delete(key);
      else surplus.set(key, sum);
    };
    const select = database.prepare(`SELECT ${COLUMNS[table].join()} FROM ${table}`);
    // Both come in about the same order, so taking them in step keeps the map small.
    const expected = rowsOf(table, indexed);
    while (select.step()) {
      count(select.get(), 1);
      const next = expected.next();
      if (!next.done) count(next.value, -1);
    }
    for (const row of expected) count(row, -1);
    for (const key of [...surplus.keys()].sort()) {
      const path = String((JSON.parse(key) as unknown[])[0]);
      drifted.set(path, sha256(`${drifted.get(path)}${key}`));
    }
  }
  const message = 'The index does not agree with this note. Run `headlock-memory index` to rebuild it.';
  return [...drifted].map(([path, detail]) => ({ path, line: 1, code: 'index-drift', message, key: '', detail }));
}

function* rowsOf(table: (typeof TABLES)[number], { notes, live }: Indexed): Generator<Row, void> {
  if (table === 'facts') {
    for (const { path, facts } of live) for (const { name, value } of facts) yield [path, name, value];
    return;
  }
  const isLive = new Set(live);
  for (const note of notes) yield [note.path, note.sha256, note.id?.value ?? null, Number(isLive.has(note))];
}

function isBusy(path: string): boolean {
  return ['-wal', '-journal'].some((suffix) => statSync(path + suffix, { throwIfNoEntry: false })?.size);
}

/** Loaded on demand, since sealing and most checks need no database. */
async function openInMemory(bytes?: Uint8Array): Promise<Database> {
  return (await import('./sqlite.ts')).openDatabase(bytes);
}
