import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { HeadlockError } from '../../core/errors.ts';

export interface PublicKey {
  /** The OpenSSH fingerprint, `SHA256:…`. cosign skips a signature that carries any other kind of id. */
  readonly id: string;
  readonly publicKey: KeyObject;
}

export interface SigningKey extends PublicKey {
  readonly privateKey: KeyObject;
}

const MAKE_A_KEY = 'Use an unencrypted Ed25519 key in PEM form, as `headlock keygen` writes.';
const PEM_BLOCK = /-----BEGIN ([A-Z0-9 ]{1,40})-----([^-]*)-----END \1-----/g;
const SSH_KEY_HEADER = Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20', 'latin1');

export function generateKeyPair(): { id: string; privatePem: string; publicPem: string } {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519', {
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
  return { id: idOf(createPublicKey(publicKey)), privatePem: privateKey, publicPem: publicKey };
}

/** `source` names where the text came from. No message quotes the text. */
export function parseSigningKey(pem: string, source: string): SigningKey {
  const [privateKey, ...others] = readKeys(pem, source, 'PRIVATE KEY', (key) =>
    createPrivateKey({ key, format: 'der', type: 'pkcs8' }),
  );
  if (!privateKey || others.length > 0) throw new HeadlockError(`${source} holds several keys.`, 'Keep only one.');
  const publicKey = createPublicKey(privateKey);
  return { id: idOf(publicKey), publicKey, privateKey };
}

/** One or more public keys, as `cat a.pub b.pub` joins them. */
export function parsePublicKeys(pem: string, source: string): PublicKey[] {
  const keys = readKeys(pem, source, 'PUBLIC KEY', (key) => createPublicKey({ key, format: 'der', type: 'spki' }));
  return keys.map((publicKey) => ({ id: idOf(publicKey), publicKey }));
}

/** The PEM text of a public key that is given by its middle line alone. */
export function publicPemOf(middleLine: string): string {
  return `-----BEGIN PUBLIC KEY-----\n${middleLine}\n-----END PUBLIC KEY-----`;
}

function readKeys(pem: string, source: string, wanted: string, read: (der: Buffer) => KeyObject): KeyObject[] {
  // Secret stores and .env files often hold a key on one line, with `\n` spelt out.
  const blocks = [...pem.replace(/\\[rn]/g, '\n').matchAll(PEM_BLOCK)];
  if (blocks.length === 0) throw new HeadlockError(`${source} holds no complete PEM key.`, MAKE_A_KEY);
  return blocks.map(([, label, base64 = '']) => {
    if (label !== wanted) {
      const next = wanted === 'PUBLIC KEY' ? 'Give the .pub file that `headlock keygen` wrote.' : MAKE_A_KEY;
      throw new HeadlockError(`${source} is marked "${label}", where "${wanted}" is needed.`, next);
    }
    let key: KeyObject;
    try {
      key = read(Buffer.from(base64, 'base64'));
    } catch {
      throw new HeadlockError(`The key in ${source} is damaged.`, 'Copy it again, whole.');
    }
    if (key.asymmetricKeyType === 'ed25519') return key;
    throw new HeadlockError(`The key in ${source} is of type ${key.asymmetricKeyType}, not Ed25519.`, MAKE_A_KEY);
  });
}

function idOf(publicKey: KeyObject): string {
  const point = publicKey.export({ type: 'spki', format: 'der' }).subarray(-32);
  return `SHA256:${createHash('sha256').update(SSH_KEY_HEADER).update(point).digest('base64').replace(/=$/, '')}`;
}
