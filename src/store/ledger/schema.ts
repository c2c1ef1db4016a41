import { sql } from 'kysely';
import { HeadlockError } from '../../core/errors.ts';
import { type ChainHead, GENESIS } from '../signing/chain.ts';
import { type Backend, DamagedLedger, type Session } from './backend.ts';
import { decoded, textColumn } from './text.ts';

export const FORMAT = 1;

const TABLES = ['headlock_entries', 'headlock_head'];

const INDEXES = [
  ['kind', 'seq'],
  ['kind', 'repo', 'seq'],
  ['kind', 'repo', 'at'],
  ['kind', 'repo', 'number', 'seq'],
  ['repo', 'seq'],
  ['repo', 'number', 'seq'],
];

export interface Ends {
  /** Where the last append left the chain. */
  readonly head: ChainHead;
  /** Where the rows end. In a sound ledger the two agree. */
  readonly last: ChainHead;
  readonly movedTo: string | null;
}

export async function holdsLedger(backend: Backend, db = backend.db): Promise<boolean> {
  const present = await backend.tableNames(db);
  const missing = TABLES.filter((table) => !present.includes(table));
  if (missing.length === 1) throw new DamagedLedger(backend.name, `its table ${missing[0]} is missing`);
  if (missing.length > 0 && present.length > 0 && backend.dialect === 'sqlite')
    throw new HeadlockError(`${backend.name} is a database, but not a ledger.`, 'Set HEADLOCK_LEDGER to another path.');
  return missing.length === 0;
}

export function createLedger(backend: Backend): Promise<void> {
  return backend.exclusive(async (db) => {
    if (await holdsLedger(backend, db)) return;
    for (const statement of [...definitions(backend.dialect), ...backend.guards]) await sql.raw(statement).execute(db);
    await db
      .insertInto('headlock_head')
      .values({ format: FORMAT, ...GENESIS })
      .execute();
  });
}

function definitions(dialect: Backend['dialect']): string[] {
  const [integer, strict] = dialect === 'sqlite' ? ['integer', 'strict'] : ['bigint', ''];
  return [
    `create table headlock_head (format integer not null, seq ${integer} not null, hash text not null, moved_to text) ${strict}`,
    `create table headlock_entries (
      seq ${integer} primary key, at text not null, kind text not null, repo text not null, number ${integer},
      key text, prev text not null, hash text not null, body text not null, unique (kind, key)) ${strict}`,
    ...INDEXES.map(
      (columns) => `create index headlock_by_${columns.join('_')} on headlock_entries (${columns.join()})`,
    ),
  ];
}

export function refuseNewerFormat(format: number, what: string): void {
  if (format <= FORMAT) return;
  throw new HeadlockError(`${what} has format ${format}, and this release reads up to ${FORMAT}.`, 'Upgrade Headlock.');
}

/** Asks for nothing but the format, the one column that every later format keeps. */
export async function checkFormat({ db, name }: Session): Promise<void> {
  const heads = await db.selectFrom('headlock_head').select('format').execute();
  for (const { format } of heads) refuseNewerFormat(format, `The ledger ${name}`);
}

/** One statement, so that no append falls between reading the head and the last row. */
export async function readEnds(session: Session): Promise<Ends> {
  const { db, name } = session;
  const heads = await db
    .selectFrom('headlock_head as head')
    .leftJoin('headlock_entries as last', (join) =>
      join.on('last.seq', '=', sql<number>`(select max(seq) from headlock_entries)`),
    )
    .select(['format', 'head.seq', 'last.seq as lastSeq'])
    .select(textColumn(session, 'head.hash', 'hash'))
    .select(textColumn(session, 'last.hash', 'lastHash'))
    .select(textColumn(session, 'moved_to', 'movedTo'))
    .execute();
  const [found, ...others] = heads.map(decoded);
  if (!found || others.length > 0) throw new DamagedLedger(name, 'its table headlock_head must hold exactly one row');
  refuseNewerFormat(found.format, `The ledger ${name}`);
  return {
    head: { seq: found.seq, hash: found.hash },
    last: found.lastSeq === null ? GENESIS : { seq: found.lastSeq, hash: found.lastHash },
    movedTo: found.movedTo,
  };
}
