import { type ChainHead, type Link, verifyChain } from '../signing/chain.ts';
import { type Backend, DamagedLedger, type Session } from './backend.ts';
import { linkOf, type Row } from './entry.ts';
import { rawRows } from './read.ts';
import { readEnds } from './schema.ts';

export interface Fault {
  /** The first entry that cannot be trusted, where that is known. */
  readonly seq: number | null;
  readonly code: string;
  readonly message: string;
}

export interface Verification {
  /** The last entry that held. */
  readonly head: ChainHead;
  readonly fault: Fault | null;
}

/** All rows, and the head that they must end at. Later appends are not part of it. */
export interface Snapshot {
  readonly head: ChainHead;
  readonly rows: AsyncIterable<Row>;
}

export async function readSnapshot(session: Session): Promise<Snapshot> {
  const { head, last } = await readEnds(session);
  return { head, rows: rawRows(session, {}, last.seq) };
}

export async function verifySnapshot(snapshot: Snapshot, anchors: readonly ChainHead[] = []): Promise<Verification> {
  const { head, broken } = await verifyChain(linksOf(snapshot.rows), [snapshot.head, ...anchors]);
  if (broken || head.hash === snapshot.head.hash) return { head, fault: broken };
  const seq = snapshot.head.seq + 1;
  return {
    head: snapshot.head,
    fault: { seq, code: 'inserted', message: `Entry ${seq} lies past the recorded head.` },
  };
}

export async function verifyLedger(backend: Backend, anchors: readonly ChainHead[] = []): Promise<Verification> {
  await backend.checkStorage();
  return verifySnapshot(await readSnapshot(backend), anchors);
}

/** The head of a ledger that has been verified whole. */
export function soundHead(name: string, { head, fault }: Verification): ChainHead {
  if (fault) throw new DamagedLedger(name, fault.message.replace(/^./, (first) => first.toLowerCase()).slice(0, -1));
  return head;
}

async function* linksOf(rows: AsyncIterable<Row>): AsyncGenerator<Link> {
  for await (const row of rows) yield linkOf(row);
}
