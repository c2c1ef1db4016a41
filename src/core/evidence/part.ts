import * as z from 'zod';
import { FAILURE_KINDS, type FailureKind } from '../errors.ts';
import { Instant } from '../time.ts';

export interface Observed<T> {
  readonly observed: true;
  readonly value: T;
}

export interface Unobserved {
  readonly observed: false;
  readonly kind: FailureKind;
  readonly reason: string;
  /** What to do about it, if the source knows better than the kind does. */
  readonly next?: string;
  /** When reading again may work, if the source said so. */
  readonly retryAt?: Instant;
}

/** A part of the evidence is seen in full or not at all, so a failed read can never pass for an empty list. */
export type Part<T> = Observed<T> | Unobserved;

export function observed<T>(value: T): Observed<T> {
  return { observed: true, value };
}

/** A read that failed, and may work later. */
export function unobserved(reason: string, retryAt?: Instant): Unobserved {
  return { ...unobservedAs('unavailable', reason), ...(retryAt && { retryAt }) };
}

export function unobservedAs(kind: FailureKind, reason: string, next?: string): Unobserved {
  return { observed: false, kind, reason, ...(next && { next }) };
}

export const NOT_COLLECTED = unobservedAs(
  'not-collected',
  'it was not collected, as the policy at that time did not need it',
);

export function mapPart<T, U>(part: Part<T>, transform: (value: T) => U): Part<U> {
  return part.observed ? observed(transform(part.value)) : part;
}

/** Release 0.1 stored only a sentence. These are the ones that told its failures apart. */
const KINDS_OF_SENTENCES: readonly (readonly [string, FailureKind])[] = [
  ['it was not collected, as the policy at that time did not need it', 'not-collected'],
  ['this forge does not offer it', 'unsupported'],
  ['the forge keeps no history of it', 'no-history'],
  ['none is left, and GitHub deletes checks after 90 days', 'expired'],
  ['rate limit', 'rate-limited'],
];

function kindOfSentence(reason: string): FailureKind {
  return KINDS_OF_SENTENCES.find(([sentence]) => reason.includes(sentence))?.[1] ?? 'unavailable';
}

const StoredFailure = z
  .object({
    observed: z.literal(false),
    kind: z.enum(FAILURE_KINDS).optional(),
    reason: z.string(),
    next: z.string().optional(),
    retryAt: Instant.optional(),
  })
  .transform((part): Unobserved => ({ ...part, kind: part.kind ?? kindOfSentence(part.reason) }));

/** A part that stored evidence lacks reads as unobserved, so a new kind of part needs no new format version. */
export function partSchema<T>(value: z.ZodType<T>): z.ZodType<Part<T>> {
  return z
    .discriminatedUnion('observed', [z.object({ observed: z.literal(true), value }), StoredFailure])
    .default(NOT_COLLECTED);
}
