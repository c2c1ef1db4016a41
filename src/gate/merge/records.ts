// What the writer keeps in the ledger. Each intent is ended by exactly one outcome.
import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import type { Site } from '../../forges/site.ts';
import { defineKind, type EntryOf } from '../../store/ledger/entry.ts';
import { Envelope } from '../../store/signing/envelope.ts';
import { Authorisation } from '../receipt/predicate.ts';

/** The URL tells apart repositories of one name on two forges. */
const change = { url: z.string(), head: Sha };
const reason = { code: z.string(), message: z.string() };

/** Stored before the write, with all that its receipt will need. */
export const INTENT = defineKind(
  'intent',
  z.object({
    ...change,
    write: z.enum(['merge', 'enqueue']),
    /** Set where the writer words the commit. */
    message: z.object({ title: z.string(), body: z.string() }).optional(),
    process: z.object({ machine: z.string(), pid: z.int() }),
    /** By this time its writer has sent the write and heard back, or never will. */
    leaseEnd: Instant,
    authorisation: Authorisation,
  }),
);

/** Its key is the intent's `seq`. */
export const OUTCOME = defineKind(
  'outcome',
  z.object({
    ...change,
    ...reason,
    intent: z.int(),
    result: z.enum([
      'merged',
      'refused',
      'not-sent',
      'not-merged',
      'merged-by-other',
      'on-base',
      'dequeued',
      'left-queue',
    ]),
    commit: Sha.nullable(),
    /** For a lasting refusal: a digest of the state that was refused, and the way out. */
    refusal: z.object({ state: z.string(), next: z.string() }).optional(),
  }),
);

/** Stored in one transaction with the outcome or the enqueue that it proves. */
export const RECEIPT = defineKind(
  'receipt',
  z.object({
    ...change,
    intent: z.int(),
    action: z.enum(['merged', 'queued']),
    commit: Sha.nullable(),
    envelope: Envelope,
  }),
);

/** Its key is the intent's `seq`. The intent stays open until the pull request lands or leaves the queue. */
export const ENQUEUE = defineKind('enqueue', z.object({ ...change, intent: z.int() }));

export const DEQUEUE = defineKind('dequeue', z.object({ ...change, ...reason }));

/** A step in the line of pull requests that wait to be brought up to date. A pull request's last one counts. */
export const TURN = defineKind(
  'turn',
  z.object({
    ...change,
    base: z.string(),
    baseTip: Sha,
    priority: z.int(),
    step: z.enum(['waiting', 'updating', 'refused', 'left']),
    /** For an update: when the others stop waiting for its CI, the checks that ran before it, and when they are due. */
    until: Instant.optional(),
    passed: z.array(z.string()).optional(),
    reportsBy: Instant.optional(),
    refusal: z.object({ message: z.string(), next: z.string() }).optional(),
  }),
);

/** What `mode: enforce` would have done. Stored once for each head, policy and reason. */
export const SHADOW = defineKind(
  'shadow',
  z.object({
    ...change,
    ...reason,
    would: z.enum(['merge', 'wait', 'hold']),
    verdict: z.string(),
    grant: z.string().nullable(),
    policy: z.object({ commit: Sha.nullable(), sha256: z.string().nullable() }),
  }),
);

export type Intent = EntryOf<typeof INTENT>;
export type Turn = EntryOf<typeof TURN>['body'];
export type OutcomeBody = EntryOf<typeof OUTCOME>['body'];

/** The `repo` of the writer's entries where the forge gave no id, as in release 0.1. */
export function ledgerRepo({ repo }: Pick<Site, 'repo'>): string {
  return repo.toLowerCase();
}

export function isOfSite({ url }: { readonly url: string }, { baseUrl }: Site): boolean {
  return url.startsWith(`${baseUrl}/`);
}
