import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, rmSync } from 'node:fs';
import type Database from 'libsql';
import { sha256 } from '../../../core/digest.ts';
import { type Budget, RefusedInput } from '../../../system/limits.ts';
import { refusal } from './refusals.ts';
import type { TreeFile } from './tree.ts';

/** The files that SQLite keeps next to a database. */
export const SIDE_FILES = ['-wal', '-shm', '-journal'];
const DATABASE_NAME = /\.(db|sqlite)3?$/i;
const JOURNAL_HEADER_BYTES = 28;
const DIGEST_MODULUS = 2n ** 256n;

/**
 * Folds the write-ahead log of a copied database into it, so that it is one file, and gives the digest of its schema
 * and rows. The source is never opened as a database: even a reader would create files next to it.
 */
export async function settleDatabase(copy: string, budget: Budget): Promise<string> {
  rmSync(`${copy}-shm`, { force: true });
  const { default: Sqlite } = await import('libsql');
  let database: Database.Database | undefined;
  try {
    database = new Sqlite(copy);
    database.exec('PRAGMA trusted_schema = OFF; PRAGMA journal_mode = DELETE');
    return logicalDigest(database, budget);
  } catch (error) {
    throw error instanceof RefusedInput ? error : refusal('unreadable-database');
  } finally {
    database?.close();
  }
}

/** Until its first transaction ends a database is empty, and only its name shows what it is. */
export function isInterrupted(root: string, files: readonly TreeFile[]): boolean {
  const databases = files.filter(({ path, isDatabase }) => isDatabase || DATABASE_NAME.test(path));
  return databases.some(({ path }) => hasLiveJournal(`${root}/${path}-journal`));
}

/** A finished transaction leaves no journal, an empty one, or one whose header is zeroed. */
function hasLiveJournal(journal: string): boolean {
  if (!existsSync(journal)) return false;
  const header = Buffer.alloc(JOURNAL_HEADER_BYTES);
  const file = openSync(journal, 'r');
  readSync(file, header);
  closeSync(file);
  return header.some((byte) => byte !== 0);
}

/** The same for any page layout and row order. Virtual tables count through the tables that store them. */
function logicalDigest(database: Database.Database, budget: Budget): string {
  const rows = <Row>(sql: string, ...values: string[]): Iterable<Row> =>
    database.prepare(sql).raw().iterate(values) as Iterable<Row>;
  const hash = createHash('sha256');
  const schema = "SELECT name, sql, type = 'table' AND rootpage > 0 FROM sqlite_schema ORDER BY type, name";
  for (const [name, sql, isStored] of Array.from(rows<[string, string | null, number]>(schema))) {
    hash.update(JSON.stringify([name, sql]));
    if (!isStored) continue;
    const columns = Array.from(rows<[string]>('SELECT name FROM pragma_table_info(?)', name), ([name]) => quoted(name));
    const values = columns.map((column) => `typeof(${column}) || hex(${column})`);
    // A sum needs no sort, and so no memory that grows with the table.
    let sum = 0n;
    for (const row of rows<string[]>(`SELECT ${values.join(', ')} FROM ${quoted(name)}`)) {
      sum = (sum + BigInt(`0x${sha256(row.join())}`)) % DIGEST_MODULUS;
      budget.remainingMs();
    }
    hash.update(sum.toString(16));
  }
  return hash.digest('hex');
}

function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
