import { HeadlockError } from '../../core/errors.ts';
import { type ChainHead, link } from '../signing/chain.ts';
import { DamagedLedger, type Database, type Session } from './backend.ts';
import { contentOf, type Draft, type Row } from './entry.ts';
import { readEnds } from './schema.ts';

const BATCH_ROWS = 200;
const BATCH_CHARACTERS = 2 ** 20;

/** The head to append to. Appending to a ledger that lost its tail could repeat a merge, so that is refused. */
export async function writableHead(session: Session): Promise<ChainHead> {
  const { head, last, movedTo } = await readEnds(session);
  if (movedTo)
    throw new HeadlockError(`The ledger ${session.name} has moved to ${movedTo}.`, 'Point HEADLOCK_LEDGER there.');
  if (last.seq !== head.seq || last.hash !== head.hash)
    throw new DamagedLedger(session.name, `it no longer ends with entry ${head.seq} as that was written`);
  return head;
}

/** Call inside an exclusive transaction. Gives the rows that were new. */
export async function appendRows(session: Session, drafts: readonly Draft[]): Promise<Row[]> {
  let head = await writableHead(session);
  const rows: Row[] = [];
  const taken = await takenKeys(session.db, drafts);
  for (const draft of drafts) {
    if (draft.key !== null && taken.has(identityOf(draft))) continue;
    taken.add(identityOf(draft));
    const { seq, prev, hash } = link(head, contentOf(draft));
    rows.push({ seq, ...draft, prev, hash });
    head = { seq, hash };
  }
  await storeRows(session.db, rows);
  return rows;
}

/** Stores rows that are linked already, and moves the head to the last of them. */
export async function storeRows(db: Database, rows: Iterable<Row> | AsyncIterable<Row>): Promise<void> {
  let head: ChainHead | undefined;
  let batch: Row[] = [];
  let characters = 0;
  const flush = async (): Promise<void> => {
    if (batch.length > 0) await db.insertInto('headlock_entries').values(batch).execute();
    batch = [];
    characters = 0;
  };
  for await (const row of rows) {
    batch.push(row);
    characters += row.body.length;
    head = { seq: row.seq, hash: row.hash };
    if (batch.length === BATCH_ROWS || characters > BATCH_CHARACTERS) await flush();
  }
  await flush();
  if (head) await db.updateTable('headlock_head').set(head).execute();
}

async function takenKeys(db: Database, drafts: readonly Draft[]): Promise<Set<string>> {
  const taken = new Set<string>();
  for (const kind of new Set(drafts.map((draft) => draft.kind))) {
    const keys = drafts.flatMap((draft) => (draft.kind === kind && draft.key !== null ? draft.key : []));
    for (let start = 0; start < keys.length; start += BATCH_ROWS) {
      const found = await db
        .selectFrom('headlock_entries')
        .select(['kind', 'key'])
        .where('kind', '=', kind)
        .where('key', 'in', keys.slice(start, start + BATCH_ROWS))
        .execute();
      for (const row of found) taken.add(identityOf(row));
    }
  }
  return taken;
}

function identityOf({ kind, key }: Pick<Row, 'kind' | 'key'>): string {
  return `${kind}\0${key ?? ''}`;
}
