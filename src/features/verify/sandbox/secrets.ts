import { createPrivateKey } from 'node:crypto';

const KEY_FILE_NAME = /^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|\.(key|p8|p12|pfx|ppk|jks|keystore)$/i;
// PEM, OpenSSH, OpenPGP, ssh.com, PuTTY and age.
const KEY_TEXT = /BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY( BLOCK)? ?--|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1[A-Z0-9]{20}/;
const JSON_WEB_KEY = /"kty"\s*:\s*"(RSA|EC|OKP)"/;
const JSON_WEB_KEY_SECRET = /"d"\s*:\s*"[\w-]{40}/;
const DER_SEQUENCE = 0x30;
const MAX_DER_BYTES = 16 * 1024;

/** How much of one chunk must be read again with the next, so that no marker is cut in two. */
export const KEY_OVERLAP_BYTES = 4096;

export function isKeyFileName(name: string): boolean {
  return KEY_FILE_NAME.test(name);
}

export function holdsPrivateKey(chunk: Buffer): boolean {
  const text = chunk.toString('latin1');
  return KEY_TEXT.test(text) || (JSON_WEB_KEY.test(text) && JSON_WEB_KEY_SECRET.test(text)) || isDerKey(chunk);
}

function isDerKey(key: Buffer): boolean {
  if (key[0] !== DER_SEQUENCE || key.length > MAX_DER_BYTES) return false;
  return (['pkcs8', 'pkcs1', 'sec1'] as const).some((type) => {
    try {
      return createPrivateKey({ key, format: 'der', type }).type === 'private';
    } catch {
      return false;
    }
  });
}
