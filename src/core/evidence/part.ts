import * as z from 'zod';
import { Instant } from '../time.ts';

export interface Observed<T> {
  readonly observed: true;
  readonly value: T;
}

export interface Unobserved {
  readonly observed: false;
  readonly reason: string;
  /** When reading again may work, if the source said so. */
  readonly retryAt?: Instant;
}

/** A part of the evidence is seen in full or not at all, so a failed read can never pass for an empty list. */
export type Part<T> = Observed<T> | Unobserved;

export function observed<T>(value: T): Observed<T> {
  return { observed: true, value };
}

export function unobserved(reason: string, retryAt?: Instant): Unobserved {
  return retryAt ? { observed: false, reason, retryAt } : { observed: false, reason };
}

export const NOT_COLLECTED = unobserved('it was not collected, as the policy at that time did not need it');

export function mapPart<T, U>(part: Part<T>, transform: (value: T) => U): Part<U> {
  return part.observed ? observed(transform(part.value)) : part;
}

/** A part that stored evidence lacks reads as unobserved, so a new kind of part needs no new format version. */
export function partSchema<T>(value: z.ZodType<T>): z.ZodType<Part<T>> {
  return z
    .discriminatedUnion('observed', [
      z.object({ observed: z.literal(true), value }),
      z.object({ observed: z.literal(false), reason: z.string(), retryAt: Instant.optional() }),
    ])
    .default(NOT_COLLECTED);
}
