import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { HeadlockError } from '../../../core/errors.ts';
import { instantOf } from '../../../core/time.ts';
import { readUserFile, replaceFile } from '../../../system/files.ts';
import { isWithin } from '../../../system/workspace.ts';
import { envelopeText, verifyStatement } from '../../../store/signing/envelope.ts';
import { parseSigningKey, type SigningKey } from '../../../store/signing/keys.ts';
import { MAX_DOCUMENT_MEGABYTES, RECEIPTS_FILE, readState } from './folder.ts';
import { type Log, nextReceipt, passesThrough, type MemoryReceipt, readLog, signHead, WITNESS } from './receipts.ts';

/** Records the notes as they are. Gives null if the last receipt already does, and no new baseline is asked for. */
export async function seal(root: string, keyPath: string, asBaseline: boolean): Promise<MemoryReceipt | null> {
  const key = await readKey(root, keyPath);
  const to = readState(root);
  const path = join(root, RECEIPTS_FILE);
  const unlock = lock(`${path}.lock`);
  try {
    const log = await readWholeLog(root);
    const from = asBaseline ? null : (log.receipts.at(-1)?.content.to ?? null);
    if (from === to) return null;
    const receipt = nextReceipt(
      log,
      { kind: from ? 'transition' : 'baseline', from, to, at: instantOf(Date.now()) },
      key,
    );
    await replaceFile(path, [...log.receipts, receipt].map((each) => `${JSON.stringify(each)}\n`).join(''));
    return receipt;
  } finally {
    unlock();
  }
}

/** Countersigns the last receipt, unless the history has parted from the one that `out` already records. */
export async function witness(root: string, keyPath: string, out: string): Promise<MemoryReceipt> {
  const key = await readKey(root, keyPath);
  refuseInside(root, dirname(resolve(out)), 'witness file');
  const state = readState(root);
  const log = await readWholeLog(root);
  const last = log.receipts.at(-1);
  if (last?.content.to !== state)
    throw new HeadlockError('The notes are not sealed in their current state.', 'Run `headlock-memory seal` first.');
  if (log.receipts.some(({ signature }) => signature.signatures[0].keyid === key.id))
    throw new HeadlockError(
      'This key signed receipts, so it cannot witness them.',
      'Use a key that someone else holds.',
    );
  if (existsSync(out)) await refuseRewrite(log, out, key);
  await replaceFile(out, envelopeText(signHead(WITNESS, last, key)));
  return last;
}

async function refuseRewrite(log: Log, out: string, key: SigningKey): Promise<void> {
  const earlier = verifyStatement(WITNESS, await readUserFile(out, MAX_DOCUMENT_MEGABYTES), [key]);
  if (!earlier.ok)
    throw new HeadlockError(`${out} ${earlier.reason}.`, 'Use the key that wrote it, or name a new file.');
  if (!passesThrough(log, earlier.statement.predicate))
    throw new HeadlockError(
      `The history was rewritten: it lacks the receipt ${earlier.statement.predicate.seq} that ${out} records.`,
      'Restore the receipts that were witnessed, and seal again on top of them.',
    );
}

async function readWholeLog(root: string): Promise<Log> {
  const log = await readLog(root);
  if (!log.broken) return log;
  const { place, message } = log.broken;
  throw new HeadlockError(`${place.path}:${place.line}: ${message}`, 'Nothing can be added to a broken chain.');
}

function lock(path: string): () => void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(path, '', { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    throw new HeadlockError('Another seal is running, or was interrupted.', `If none is running, remove ${path}.`);
  }
  return () => rmSync(path);
}

async function readKey(root: string, path: string): Promise<SigningKey> {
  // What is taken for a path may be the key itself, so the message leaves it out.
  if (!existsSync(path)) throw new HeadlockError('--key names no file.', '`headlock keygen` makes a key.');
  refuseInside(root, path, 'private key');
  return parseSigningKey(await readUserFile(path, MAX_DOCUMENT_MEGABYTES), path);
}

export function refuseInside(root: string, path: string, role: string): void {
  if (isWithin(realpathSync(root), realpathSync(path)))
    throw new HeadlockError(`The ${role} must not be in the folder of notes.`, 'Keep it where no change can reach it.');
}
