import * as z from 'zod';
import { readYaml } from '../../../core/document/yaml.ts';
import { messageOf } from '../../../core/errors.ts';
import { Instant } from '../../../core/time.ts';
import { readUserFile } from '../../../system/files.ts';
import type { ChainHead } from '../../../store/signing/chain.ts';
import { type Envelope, verifyStatement } from '../../../store/signing/envelope.ts';
import { type PublicKey, parsePublicKeys, publicPemOf } from '../../../store/signing/keys.ts';
import type { NoteFinding } from './finding.ts';
import { MAX_DOCUMENT_MEGABYTES } from './folder.ts';
import { SEAL, WITNESS } from './receipts.ts';

/** PEM text or, as in the `verified` rule, its middle line. */
const PublicKeys = z.string().transform((text, context) => {
  const isMiddleLine = /^[A-Za-z0-9+/]+=$/.test(text);
  const pem = isMiddleLine ? publicPemOf(text) : text;
  try {
    return parsePublicKeys(pem, 'This value');
  } catch (error) {
    context.addIssue(`${messageOf(error).replace(/\.$/, '')}\nPaste the text of the .pub file, or its middle line.`);
    return z.NEVER;
  }
});
const KeyList = z
  .array(PublicKeys)
  .nullish()
  .transform((lists) => lists?.flat() ?? []);

const Expiry = z.string().refine((text) => z.union([z.iso.date(), Instant]).safeParse(text).success, {
  error: 'Expected a date\nWrite it as 2027-06-30, or as 2027-06-30T12:00:00Z.',
});

const TrustFile = z.strictObject({
  version: z.literal(1, 'This headlock-memory reads only version 1\nWrite `version: 1`, or use a newer one.'),
  /** A bare date is its first moment in UTC. */
  expires: Expiry,
  signers: KeyList,
  witnesses: KeyList,
  revoked: KeyList,
});
export type TrustFile = z.infer<typeof TrustFile>;

export type Signed = { readonly head: ChainHead; readonly keyId: string } | Pick<NoteFinding, 'code' | 'message'>;

export async function readTrust(path: string): Promise<TrustFile> {
  return readYaml(await readUserFile(path, MAX_DOCUMENT_MEGABYTES), path).as(TrustFile);
}

/** With any `pins`, only the keys that they name count. A key that may sign cannot be a witness. */
export function checkSignature(
  role: 'signer' | 'witness',
  envelope: Envelope | string,
  trust: TrustFile,
  pins: readonly string[],
): Signed {
  const has = (keys: readonly PublicKey[], keyId: string): boolean => keys.some(({ id }) => id === keyId);
  const listed = role === 'signer' ? trust.signers : trust.witnesses.filter(({ id }) => !has(trust.signers, id));
  const keys = listed.filter(({ id }) => pins.length === 0 || pins.includes(id));
  const verified = verifyStatement(role === 'signer' ? SEAL : WITNESS, envelope, [...keys, ...trust.revoked]);
  if (!verified.ok) {
    const code = verified.code === 'untrusted-key' ? verified.code : 'bad-signature';
    return { code, message: `The ${role}'s signature ${verified.reason}.` };
  }
  const { keyId, statement } = verified;
  if (has(trust.revoked, keyId)) return { code: 'revoked-key', message: `The ${role}'s key ${keyId} is revoked.` };
  return { head: statement.predicate, keyId };
}
