// What a receipt says. Receipts outlive releases: a field may be added as optional, and any other change is version 2.
import * as z from 'zod';
import { SavedEvidence } from '../../core/evidence/saved.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { type Envelope, signStatement } from '../../store/signing/envelope.ts';
import type { SigningKey } from '../../store/signing/keys.ts';
import { commitSubjects, type PredicateKind } from '../../store/signing/statement.ts';

const RecordedOutcome = z.object({
  status: z.string(),
  code: z.string(),
  message: z.string(),
  get children() {
    return z.array(RecordedOutcome).readonly().optional();
  },
});

/** As the caller gave it. Nothing checks it. */
const AgentSession = z.object({
  session: z.string().optional(),
  harness: z.string().optional(),
  model: z.string().optional(),
});

/** All that is known before the write: why this head may merge. */
export const Authorisation = z.object({
  head: Sha,
  base: z.object({ branch: z.string(), tip: Sha.nullable() }),
  /** Under `landing: queue`: the combined commit that passed CI, and its tree. */
  tested: z.object({ commit: Sha, tree: Sha }).optional(),
  policy: z.object({ commit: Sha.nullable(), sha256: z.string().nullable() }),
  decision: z.object({
    verdict: z.string(),
    decidedAt: Instant,
    results: z.array(RecordedOutcome.extend({ id: z.string() })).readonly(),
  }),
  grant: z.object({ id: z.string(), method: z.enum(['merge', 'squash', 'rebase']), until: Instant }),
  agent: AgentSession,
  /** The release that decided. */
  headlock: z.string(),
  /** The version of the rules that decided. Release 0.1 did not record its own. */
  rulesVersion: z.int().min(1).default(1),
  authorisedAt: Instant,
  /** The policy's bytes and the evidence. */
  saved: SavedEvidence,
});

const WriteResult = z.object({
  action: z.enum(['merged', 'queued']),
  commit: Sha.nullable(),
  /** The branch that it went into, where that was read after the write. */
  into: z.string().nullable(),
  /** Whether the forge's answer to the write said so, or only a later read. */
  knownFrom: z.enum(['answer', 'reading']),
  recordedAt: Instant,
});

const Receipt = z.object({ ...WriteResult.shape, ...Authorisation.shape });

export type RecordedOutcome = z.infer<typeof RecordedOutcome>;
export type AgentSession = z.infer<typeof AgentSession>;
export type Authorisation = z.infer<typeof Authorisation>;
export type WriteResult = z.infer<typeof WriteResult>;
export type Receipt = z.infer<typeof Receipt>;

export const RECEIPT_PREDICATE: PredicateKind<Receipt> = { name: 'merge-receipt', version: 1, schema: Receipt };

export function signReceipt(receipt: Receipt, key: SigningKey): Envelope {
  return signStatement(
    RECEIPT_PREDICATE,
    commitSubjects(receipt.saved.evidence.change.url, receipt.head),
    receipt,
    key,
  );
}
