import * as z from 'zod';

/** An ISO 8601 time with its zone. */
export type Instant = string;

export const Instant = z.iso.datetime({ offset: true });

export function instantOf(epochMs: number): Instant {
  return new Date(epochMs).toISOString();
}

export function isAfter(later: Instant, earlier: Instant): boolean {
  return Date.parse(later) > Date.parse(earlier);
}

type MaybeInstant = Instant | null | undefined;

export function earliest(instants: readonly MaybeInstant[]): Instant | null {
  return instants.reduce<Instant | null>((best, at) => (at && (!best || isAfter(best, at)) ? at : best), null);
}

export function latest(instants: readonly MaybeInstant[]): Instant | null {
  return instants.reduce<Instant | null>((best, at) => (at && (!best || isAfter(at, best)) ? at : best), null);
}

const UNIT_MS: Readonly<Record<string, number>> = { s: 1e3, m: 60e3, h: 3600e3, d: 86_400e3, w: 604_800e3 };
const DURATION_HELP = 'Expected a duration: a number and s, m, h, d or w, such as 30m or 90d';

/** A duration as people write it, such as `30m`, read as milliseconds. */
export const Duration = z
  .string(DURATION_HELP)
  .regex(/^\d{1,6}(\.\d+)? ?[smhdw]$/, DURATION_HELP)
  .transform((text) => Number.parseFloat(text) * (UNIT_MS[text.slice(-1)] ?? Number.NaN));

/** Milliseconds in the largest unit that divides them, as a policy would write it. */
export function formatDuration(ms: number): string {
  const unit = ['d', 'h', 'm'].find((candidate) => ms % (UNIT_MS[candidate] ?? 1) === 0) ?? 's';
  return `${ms / (UNIT_MS[unit] ?? 1)}${unit}`;
}
