import * as z from 'zod';
import { Instant } from '../../core/time.ts';
import type { ChainHead } from '../signing/chain.ts';
import { type Envelope, signStatement } from '../signing/envelope.ts';
import type { SigningKey } from '../signing/keys.ts';

export const CHECKPOINT = {
  name: 'ledger-checkpoint',
  version: 1,
  schema: z.object({ seq: z.int().nonnegative(), hash: z.hash('sha256'), at: Instant }),
};

export function signCheckpoint({ seq, hash }: ChainHead, at: Instant, key: SigningKey): Envelope {
  return signStatement(CHECKPOINT, [{ name: 'ledger', digest: { sha256: hash } }], { seq, hash, at }, key);
}
