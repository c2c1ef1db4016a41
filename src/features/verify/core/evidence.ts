// The signed results of `headlock verify` that reached the gate. The collector has checked each signature.
import * as z from 'zod';
import { Instant } from '../../../core/time.ts';
import { Sha, Sha256 } from '../../../core/evidence/sha.ts';

const SignedVerification = z.object({
  /** Where it was found. */
  source: z.string(),
  /** When its comment got its present text. Null for a file. */
  postedAt: Instant.nullable(),
  /** The public key that signed it, as the policy spells it. */
  key: z.string(),
  /** By the signer's clock. */
  at: Instant,
  /** Null unless the head was a git revision: a folder may differ from its commit. */
  head: Sha.nullable(),
  /** What the head was compared with. Null for a folder. */
  base: Sha.nullable(),
  policy: Sha256,
  verifier: Sha256,
  trust: Sha256.nullable(),
  profile: z.string(),
  verdict: z.enum(['pass', 'deny']),
  /** The codes of a denial. */
  reasons: z.array(z.string()).readonly(),
});
export type SignedVerification = z.infer<typeof SignedVerification>;

export const Verifications = z.object({
  results: z.array(SignedVerification),
  /** Why the last few other envelopes did not count. */
  refused: z.array(z.string()),
  /** Read only where a result is for the head. */
  mergeBase: Sha.optional(),
});
export type Verifications = z.infer<typeof Verifications>;
