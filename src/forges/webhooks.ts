import { createHmac, timingSafeEqual } from 'node:crypto';
import * as z from 'zod';
import { sha256 } from '../core/digest.ts';
import { Sha } from '../core/evidence/sha.ts';
import { isPolicyOrNearMiss } from '../core/policy/source.ts';
import type { GateStatus } from './gate-status.ts';

export type OwnStatus = Pick<GateStatus, 'state' | 'description'>;

/** What an event says may have changed. Whatever it says is then read from the forge. */
export type Hint =
  | { readonly about: 'change'; readonly number: number; readonly head?: string }
  /** `status` is set if the event is about the gate's own status. */
  | { readonly about: 'commit'; readonly head: string; readonly status?: OwnStatus }
  | { readonly about: 'group'; readonly head: Sha; readonly base: string }
  /** `urgent`: the policy or the protection may have changed. */
  | { readonly about: 'repository'; readonly urgent: boolean; readonly deleted?: boolean }
  | { readonly about: 'installations' };

export interface PayloadRepository {
  /** Its web address. */
  readonly url: string;
  readonly id?: number;
  readonly defaultBranch?: string | null;
}

/** How one forge signs, names and words its events. */
export interface WebhookDialect {
  readonly eventHeader: string;
  readonly deliveryHeader: string;
  /** A delivery with none of these is refused unread. */
  readonly signatureHeaders: readonly string[];
  isAuthentic(headers: Headers, body: Buffer, secret: string): boolean;
  readonly repository: z.ZodType<PayloadRepository>;
  readonly events: ReadonlyMap<string, z.ZodType<Hint[]>>;
}

export const ChangeNumber = z.int32().positive();

export function isSameSecret(given: string | null | undefined, expected: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(given ?? '')), Buffer.from(sha256(expected)));
}

export function hmac(key: string | Buffer, content: string | Buffer, encoding: 'hex' | 'base64' = 'hex'): string {
  return createHmac('sha256', key).update(content).digest(encoding);
}

const Paths = z.array(z.string()).nullish();

/** Forges list a push's newest commits only; Gitea lists the fewest. */
const SURELY_LISTED = 5;

export const Push = z.object({
  ref: z.string(),
  before: Sha.optional().catch(undefined),
  forced: z.boolean().optional(),
  commits: z.array(z.object({ added: Paths, modified: Paths, removed: Paths })).nullish(),
});

/** A push to any branch but the default may have moved a pull request's head. */
export function pushHints({ ref, before, forced, commits }: z.infer<typeof Push>, defaultBranch: string): Hint[] {
  if (ref !== `refs/heads/${defaultBranch}`)
    return before && /[^0]/.test(before) ? [{ about: 'commit', head: before }] : [];
  const paths = (commits ?? []).flatMap(({ added, modified, removed }) => [added, modified, removed].flat());
  const isListedInFull = !forced && paths.some(Boolean) && (commits?.length ?? 0) < SURELY_LISTED;
  const governs = paths.some((path) => path && (isPolicyOrNearMiss(path) || path.endsWith('CODEOWNERS')));
  return [{ about: 'repository', urgent: governs || !isListedInFull }];
}
