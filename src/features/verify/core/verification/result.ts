import * as z from 'zod';
import { Sha, Sha256 } from '../../../../core/evidence/sha.ts';
import { Instant } from '../../../../core/time.ts';
import { DIMENSIONS, PROFILES, STATUSES } from './dimensions.ts';
import { Coverage } from './outputs.ts';

const Status = z.enum(STATUSES);
const Pinned = z.object({ sha256: Sha256 });

const Side = z.object({
  /** Only for a `revision` are the contents exactly those of `commit`. A folder may hold uncommitted changes. */
  kind: z.enum(['revision', 'folder']),
  /** The revision as the caller wrote it. */
  label: z.string().nullable(),
  commit: Sha.nullable(),
  snapshot: z.object({ sha256: Sha256, projection: Sha256, files: z.int(), bytes: z.int() }).nullable(),
  /** The logical digests that the steps reported. */
  projections: z.array(Sha256),
});
export type Side = z.infer<typeof Side>;

const Differences = z.object({
  count: z.int(),
  /** The first few. */
  findings: z.array(z.object({ fingerprint: z.string(), dimension: z.enum(DIMENSIONS), code: z.string() })),
});
export type Differences = z.infer<typeof Differences>;

const FindingComparison = z.object({
  new: Differences,
  changed: Differences,
  resolved: Differences,
  unchanged: Differences,
});
export type FindingComparison = z.infer<typeof FindingComparison>;

const Reason = z.object({ code: z.string(), message: z.string(), next: z.string() });
export type Reason = z.infer<typeof Reason>;

/** What `headlock verify` writes and signs. It holds no text, title, path or identifier from the contents. */
export const VerifyResult = z.object({
  version: z.literal(1),
  verdict: z.enum(['pass', 'deny']),
  /** Why it was denied. */
  reasons: z.array(Reason),
  at: Instant,
  profile: z.enum(PROFILES),
  policy: Pinned,
  verifier: Pinned,
  trust: Pinned.nullable(),
  witness: Pinned.nullable(),
  keyPins: z.array(z.string()),
  network: z.enum(['denied', 'open']),
  base: Side,
  head: Side,
  dimensions: z.record(
    z.enum(DIMENSIONS),
    z.object({ status: Status, required: z.boolean(), code: z.string().nullable() }),
  ),
  /** Those that the policy requires. */
  invariants: z.array(z.object({ id: z.string(), status: Status })),
  /** Receipts speak only of what followed their baseline. */
  coverage: Coverage.nullable(),
  /** Null unless every step finished on both sides. */
  comparison: FindingComparison.nullable(),
});
export type VerifyResult = z.infer<typeof VerifyResult>;

/** The predicate `urn:headlock:verify-result:v1`. A denial is signed too, so readers must check `verdict`. */
export const VERIFY_RESULT = { name: 'verify-result', version: 1, schema: VerifyResult } as const;
