import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import type { Environment } from '../../forges/site.ts';
import { readUserFile } from '../../system/files.ts';
import { generateKeyPair, parseSigningKey, type SigningKey } from '../../store/signing/keys.ts';
import { loadSigningKey, ownKeyPath } from '../../store/ledger-keys.ts';

export interface ReceiptKey extends SigningKey {
  /** Where its public half is, for a key that Headlock keeps itself. */
  readonly publicPath?: string;
}

/** The key from `--key` or HEADLOCK_SIGNING_KEY; else the one in the state folder, made on first use. */
export async function receiptKey(env: Environment, flag?: string): Promise<ReceiptKey> {
  const given = await loadSigningKey(env, flag);
  if (given) return given;
  const path = ownKeyPath();
  const publicPath = `${path}.pub`;
  // A link fails where a rename would overwrite, so writers that start together end up with one key.
  if (!existsSync(path)) await place(path, generateKeyPair().privatePem, 0o600, link);
  const key = parseSigningKey(await readUserFile(path, 1), path);
  if (!existsSync(publicPath))
    await place(publicPath, key.publicKey.export({ type: 'spki', format: 'pem' }).toString(), 0o644, rename);
  return { ...key, publicPath };
}

/** The file appears whole or not at all. */
async function place(path: string, content: string, mode: number, move: typeof link): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(draft, content, { mode, flush: true });
    await move(draft, path);
  } catch (error) {
    if (existsSync(path)) return;
    throw new HeadlockError(
      `Cannot keep a signing key at ${path}: ${messageOf(error)}.`,
      'Check the folder and the free space, or set HEADLOCK_SIGNING_KEY.',
    );
  } finally {
    await rm(draft, { force: true }).catch(() => {});
  }
}
