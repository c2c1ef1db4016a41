import * as z from 'zod';
import { Sha256 } from '../../../../core/evidence/sha.ts';
import { oneOrMany } from '../../../../core/policy/values.ts';
import { Duration } from '../../../../core/time.ts';

/** An Ed25519 public key in base64 DER, in its one canonical spelling. */
const ED25519 = /^MCowBQYDK2VwAyEA[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$/;

const PublicKey = z
  .string()
  .transform((text) => text.replace(/-----(BEGIN|END) PUBLIC KEY-----|\s/g, ''))
  .refine(
    (key) => ED25519.test(key),
    'Not an Ed25519 public key\nPaste the .pub file that `headlock keygen` wrote, or its middle line.',
  );

export const VerifiedOptions = z.strictObject({
  keys: oneOrMany(PublicKey).describe("The signers' public keys: PEM text, or its middle line."),
  'policy-sha256': Sha256.describe("The digest of the verifier's policy."),
  'verifier-sha256': Sha256.describe('The digest of the executable.'),
  'trust-sha256': Sha256.optional().describe('The digest of the trust file that it must have run with.'),
  'max-age': Duration.optional().describe('How long a result counts, such as `1d`.'),
});
export type VerifiedOptions = z.infer<typeof VerifiedOptions>;
