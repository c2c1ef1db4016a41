// What a part of the evidence was at an earlier moment.
import type { Instant } from '../time.ts';
import type { Evidence, Facts, PartName } from './evidence.ts';
import { type Part, unobservedAs } from './part.ts';

/** Where the forge keeps no history, the past is known only to lie between a strict and a lenient view of it. */
export interface Views<T> {
  readonly strict: T;
  readonly lenient: T;
}

/** Takes one part, as it was read today, back to the moment `at`. */
export type Rewinder<Name extends PartName> = (
  part: Part<Facts[Name]>,
  at: Instant,
  today: Evidence,
) => Views<Part<Facts[Name]>>;

export const LOST = unobservedAs('no-history', 'the forge keeps no history of it, so its state at the merge is lost');

export function certain<T>(part: T): Views<T> {
  return { strict: part, lenient: part };
}

/** The rewinder of a part that cannot have changed since the merge. */
export const unchanged = certain;
