import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { HeadlockError, messageOf } from '../core/errors.ts';
import { locateLedger } from './ledger/location.ts';
import { decodeText } from '../core/text/encoding.ts';
import { readUserBytes, readUserFile } from '../system/files.ts';
import { generateKeyPair, type PublicKey, parsePublicKeys, parseSigningKey, type SigningKey } from './signing/keys.ts';

export interface KeyFiles {
  readonly id: string;
  readonly privatePath: string;
  readonly publicPath: string;
}

const MAX_KEY_MEGABYTES = 1;

/** This machine's own key, which signs receipts and checkpoints where no other is given. */
export function ownKeyPath(): string {
  return join(dirname(locateLedger(undefined).name), 'signing.key');
}

/** The key from `--key`, else from HEADLOCK_SIGNING_KEY: PEM text or a path. Null when neither is set. */
export async function loadSigningKey(env: NodeJS.ProcessEnv, flag?: string): Promise<SigningKey | null> {
  const [source, value] = flag === undefined ? ['HEADLOCK_SIGNING_KEY', env.HEADLOCK_SIGNING_KEY] : ['--key', flag];
  if (!value && flag === undefined) return null;
  const setting = value ?? '';
  if (isPem(setting)) return parseSigningKey(setting, source);
  // The supposed path may be a key without its PEM header, so the message leaves it out.
  const bytes = await readUserBytes(setting, MAX_KEY_MEGABYTES).catch(() => {
    throw new HeadlockError(
      `${source} is neither PEM text nor the path of a readable key file.`,
      'Check the path and its permissions. `headlock keygen` makes a key.',
    );
  });
  const pem = decodeText(bytes, setting);
  return parseSigningKey(pem, setting);
}

/** The public keys in the files that the caller named. */
export async function loadPublicKeys(paths: readonly string[]): Promise<PublicKey[]> {
  const read = async (path: string): Promise<PublicKey[]> =>
    isPem(path) ? parsePublicKeys(path, '--key') : parsePublicKeys(await readUserFile(path, MAX_KEY_MEGABYTES), path);
  return (await Promise.all(paths.map(read))).flat();
}

/** By default this machine's own key, where no `git add` picks it up. */
export async function generateKeyFiles(path?: string): Promise<KeyFiles> {
  const privatePath = resolve(path ?? ownKeyPath());
  const publicPath = `${privatePath}.pub`;
  const { id, privatePem, publicPem } = generateKeyPair();
  await createFile(privatePath, privatePem, 0o600);
  await createFile(publicPath, publicPem, 0o644).catch(async (error: unknown) => {
    await rm(privatePath);
    throw error;
  });
  return { id, privatePath, publicPath };
}

async function createFile(path: string, content: string, mode: number): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, content, { flag: 'wx', mode, flush: true });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST' && syscall === 'open')
      throw new HeadlockError(`${path} exists, and a key is never overwritten.`, 'Name another file.');
    if (syscall === 'write') await rm(path);
    throw new HeadlockError(`Cannot write ${path}: ${messageOf(error)}.`, 'Check the folder and the free space.');
  }
}

function isPem(text: string): boolean {
  return text.includes('-----');
}
