import type { Kysely } from 'kysely';
import { HeadlockError } from '../../core/errors.ts';
import type { Row } from './entry.ts';

export interface Tables {
  headlock_entries: Row;
  /** One row, written with every append. Without it a removed last entry would leave no trace. */
  headlock_head: { format: number; seq: number; hash: string; moved_to: string | null };
}

export type Database = Kysely<Tables>;

/** All that differs between SQLite and PostgreSQL. */
export interface Backend {
  readonly dialect: 'sqlite' | 'postgres';
  /** The path, or the URL without its credentials. */
  readonly name: string;
  readonly db: Database;
  /** Statements that make the database refuse to update or delete an entry. */
  readonly guards: readonly string[];
  tableNames(db: Database): Promise<string[]>;
  /** A transaction that no other process's can overlap. */
  exclusive<T>(work: (db: Database) => Promise<T>): Promise<T>;
  /** Throws if the storage beneath the rows, such as an index, is damaged. */
  checkStorage(): Promise<void>;
}

/** A ledger, seen through its pool or through one transaction. */
export type Session = Pick<Backend, 'dialect' | 'name' | 'db'>;

export const LOCK_WAIT_SECONDS = 60;

export class DamagedLedger extends HeadlockError {
  constructor(name: string, fault: string) {
    super(
      `The ledger ${name} is damaged: ${fault}.`,
      'Keep a copy of it, check it with `headlock ledger verify`, and restore a backup.',
    );
  }
}

export function diskFull(name: string): HeadlockError {
  return new HeadlockError(`The disk that holds the ledger ${name} is full.`, 'Free some space, then run this again.');
}

export function stillLocked(name: string): HeadlockError {
  return new HeadlockError(
    `Another process has kept the ledger ${name} locked for ${LOCK_WAIT_SECONDS} s.`,
    'Let it finish, or stop it, then run this again.',
  );
}
