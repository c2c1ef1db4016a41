import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import { decodeStream } from '../../core/text/encoding.ts';
import { DamagedLedger } from '../../store/ledger/backend.ts';
import { CHECKPOINT } from '../../store/ledger/checkpoint.ts';
import { readExport, UnreadableLine } from '../../store/ledger/export.ts';
import { locateLedger } from '../../store/ledger/location.ts';
import { type Fault, type Verification, verifyLedger, verifySnapshot } from '../../store/ledger/verify.ts';
import { type ChainHead, GENESIS } from '../../store/signing/chain.ts';
import { verifyStatement } from '../../store/signing/envelope.ts';
import type { Ledger } from '../../store/ledger/ledger.ts';
import { withExistingLedger } from '../../store/ledger/open.ts';
import { summaryFault } from '../../audit/summary/verify.ts';
import { loadPublicKeys } from '../../store/ledger-keys.ts';

/** Twice the largest body of an entry. */
const MAX_LINE_MEGABYTES = 128;

export interface VerifyOptions {
  /** An export, to check in place of the ledger. */
  readonly file?: string;
  readonly checkpoint?: readonly string[];
  readonly key?: readonly string[];
}

export interface LedgerVerdict extends Verification {
  readonly ledger: string;
  readonly intact: boolean;
  readonly checkpoints: number;
  /** The last entry that a checkpoint vouches for; 0 unless the ledger is intact. */
  readonly signedUpTo: number;
}

export async function verifyLedgerOrExport(env: NodeJS.ProcessEnv, options: VerifyOptions): Promise<LedgerVerdict> {
  const { file } = options;
  const ledger = file ?? locateLedger(env.HEADLOCK_LEDGER).name;
  const { anchors, refused } = await readCheckpoints(options);
  const check = async (): Promise<Verification> =>
    file === undefined
      ? withExistingLedger(env, (opened) => verifyWithSummary(opened, anchors))
      : verifySnapshot(await readExport(linesOf(file), file), anchors);
  const { head, fault } = refused ? { head: GENESIS, fault: refused } : await check().catch(damageAsFault);
  const signedUpTo = fault ? 0 : anchors.reduce((furthest, { seq }) => Math.max(furthest, seq), 0);
  return { ledger, intact: fault === null, head, checkpoints: anchors.length, signedUpTo, fault };
}

async function verifyWithSummary(ledger: Ledger, anchors: readonly ChainHead[]): Promise<Verification> {
  const { head, fault } = await verifyLedger(ledger.backend, anchors);
  return { head, fault: fault ?? (await summaryFault(ledger)) };
}

async function readCheckpoints(options: VerifyOptions): Promise<{ anchors: ChainHead[]; refused?: Fault }> {
  const { checkpoint: paths = [], key: keyPaths = [] } = options;
  if ((paths.length === 0) !== (keyPaths.length === 0))
    throw new HeadlockError(
      '--checkpoint and --key go together.',
      'Give the checkpoints and the public key that you trust to have signed them.',
    );
  const keys = await loadPublicKeys(keyPaths);
  const anchors: ChainHead[] = [];
  for (const path of paths) {
    const before = anchors.length;
    let line = 0;
    for await (const text of linesOf(path)) {
      line++;
      if (!text.trim()) continue;
      const checked = verifyStatement(CHECKPOINT, text.trim(), keys);
      if (checked.ok) anchors.push(checked.statement.predicate);
      else {
        const message = `The checkpoint at ${path}:${line} ${checked.reason}.`;
        return { anchors, refused: { seq: null, code: `checkpoint-${checked.code}`, message } };
      }
    }
    if (anchors.length === before)
      throw new HeadlockError(`${path} holds no checkpoint.`, 'Give what `headlock ledger checkpoint` printed.');
  }
  return { anchors };
}

function damageAsFault(error: unknown): Verification {
  if (!(error instanceof DamagedLedger || error instanceof UnreadableLine)) throw error;
  return { head: GENESIS, fault: { seq: null, code: 'damaged', message: error.message } };
}

async function* linesOf(path: string): AsyncGenerator<string> {
  const input = Readable.from(decodeStream(createReadStream(path), path));
  // readline holds a line whole, however long it grows.
  let unbroken = 0;
  input.on('data', (chunk: string) => {
    unbroken = chunk.includes('\n') ? 0 : unbroken + chunk.length;
    if (unbroken > MAX_LINE_MEGABYTES * 2 ** 20)
      input.destroy(new Error(`a line is over the limit of ${MAX_LINE_MEGABYTES} MB`));
  });
  try {
    yield* createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY });
  } catch (error) {
    if (error instanceof HeadlockError) throw error;
    throw new HeadlockError(
      `Cannot read ${path}: ${messageOf(error)}.`,
      'Check that it is the right file, and its permissions.',
    );
  } finally {
    input.destroy();
  }
}
