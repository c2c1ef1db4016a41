import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { Sha256 } from '../../../core/evidence/sha.ts';
import { NotUtf8 } from '../../../core/text/encoding.ts';
import { Instant } from '../../../core/time.ts';
import { readUserFile } from '../../../system/files.ts';
import { type ChainHead, GENESIS, link, verifyChain } from '../../../store/signing/chain.ts';
import { Envelope, signStatement } from '../../../store/signing/envelope.ts';
import type { SigningKey } from '../../../store/signing/keys.ts';
import type { PredicateKind } from '../../../store/signing/statement.ts';
import type { NoteLocation } from './finding.ts';
import { MAX_STORE_MEGABYTES, RECEIPTS_FILE } from './folder.ts';

const VERSION = 1;

const Head = z.strictObject({ seq: z.int().positive(), hash: Sha256 });

/** Both sign the end of the chain, whose hash covers all before it. The type keeps one from being used as the other. */
export const SEAL: PredicateKind<ChainHead> = { name: 'memory-seal', version: 1, schema: Head };
export const WITNESS: PredicateKind<ChainHead> = { name: 'memory-witness', version: 1, schema: Head };

const Content = z.strictObject({
  /** A baseline vouches for the notes as they are, and for nothing before. */
  kind: z.enum(['baseline', 'transition']),
  from: Sha256.nullable(),
  to: Sha256,
  at: Instant,
});

const MemoryReceipt = Head.extend({ version: z.literal(VERSION), prev: Sha256, content: Content, signature: Envelope });
export type MemoryReceipt = z.infer<typeof MemoryReceipt>;

export interface Log {
  readonly receipts: readonly MemoryReceipt[];
  /** Where and why the receipts stop being a chain. */
  readonly broken: { readonly place: NoteLocation; readonly message: string } | null;
}

export async function readLog(root: string): Promise<Log> {
  const path = join(root, RECEIPTS_FILE);
  const receipts: MemoryReceipt[] = [];
  const brokenAt = (seq: number, message: string): Log => ({ receipts, broken: { place: placeOf(seq), message } });
  let text: string;
  try {
    text = existsSync(path) ? (await readUserFile(path, MAX_STORE_MEGABYTES)).trim() : '';
  } catch (error) {
    if (error instanceof NotUtf8) return brokenAt(1, 'The file is not UTF-8 text. If it is UTF-16, save it as UTF-8.');
    throw error;
  }
  for (const line of text === '' ? [] : text.split('\n')) {
    const receipt = parseReceipt(line);
    if (typeof receipt === 'string') return brokenAt(receipts.length + 1, receipt);
    receipts.push(receipt);
  }
  const { broken } = await verifyChain(receipts);
  if (broken) return brokenAt(broken.seq, broken.message);
  const gap = receipts.find(
    ({ content }, index) => content.from !== (content.kind === 'baseline' ? null : receipts[index - 1]?.content.to),
  );
  return gap ? brokenAt(gap.seq, `Entry ${gap.seq} does not start where the last one ended.`) : { receipts, broken };
}

/** The receipts that still count: the latest baseline, and the transitions after it. */
export function sinceBaseline({ receipts }: Log): readonly MemoryReceipt[] {
  return receipts.slice(receipts.findLastIndex(({ content }) => content.kind === 'baseline'));
}

export function passesThrough({ receipts }: Log, { seq, hash }: ChainHead): boolean {
  return receipts[seq - 1]?.hash === hash;
}

export function placeOf(seq: number): NoteLocation {
  return { path: RECEIPTS_FILE, line: seq };
}

export function nextReceipt({ receipts }: Log, content: MemoryReceipt['content'], key: SigningKey): MemoryReceipt {
  const linked = link(receipts.at(-1) ?? GENESIS, content);
  // Parsing puts the fields in the order in which they are written back, so a line never changes.
  return MemoryReceipt.parse({ version: VERSION, ...linked, signature: signHead(SEAL, linked, key) });
}

export function signHead(kind: PredicateKind<ChainHead>, { seq, hash }: ChainHead, key: SigningKey): Envelope {
  return signStatement(kind, [{ name: 'receipt', digest: { sha256: hash } }], { seq, hash }, key);
}

function parseReceipt(line: string): MemoryReceipt | string {
  try {
    const data = JSON.parse(line) as { version?: unknown };
    if (Number(data.version) > VERSION) return 'This receipt needs a newer headlock-memory.';
    return MemoryReceipt.parse(data);
  } catch {
    return 'This line is not a receipt. Restore the file from version control.';
  }
}
