import { HeadlockError } from '../../core/errors.ts';
import type { ChainHead } from '../signing/chain.ts';
import type { Backend, Session } from './backend.ts';
import type { Row } from './entry.ts';
import { readEnds } from './schema.ts';
import { readSnapshot, soundHead, verifySnapshot } from './verify.ts';
import { storeRows, writableHead } from './write.ts';

/**
 * Copies every entry with the source locked, then closes the source to appends, which would fork the chain.
 * If it stops between the two commits, running it again finishes the move.
 */
export async function moveEntries(source: Backend, target: Backend): Promise<ChainHead> {
  return source.exclusive(async (sourceDb) => {
    const from = { ...source, db: sourceDb };
    if ((await readEnds(from)).movedTo !== target.name) await writableHead(from);
    const head = await target.exclusive((db) => copy(from, { ...target, db }));
    await sourceDb.updateTable('headlock_head').set({ moved_to: target.name }).execute();
    return head;
  });
}

async function copy(from: Session, to: Session): Promise<ChainHead> {
  const present = await writableHead(to);
  const atThatPlace = from.db
    .selectFrom('headlock_entries')
    .select('seq')
    .where('seq', '=', present.seq)
    .where('hash', '=', present.hash);
  if (present.seq > 0 && !(await atThatPlace.executeTakeFirst()))
    throw new HeadlockError(
      `${to.name} holds entries that ${from.name} does not.`,
      'Move the ledger to a database that has none.',
    );
  const { head, rows } = await readSnapshot(from);
  await storeRows(to.db, after(present, rows));
  // What counts is what the target gives back, and a fault here undoes the copy.
  return soundHead(from.name, await verifySnapshot(await readSnapshot(to), [head]));
}

async function* after({ seq }: ChainHead, rows: AsyncIterable<Row>): AsyncGenerator<Row> {
  for await (const row of rows) if (row.seq > seq) yield row;
}
