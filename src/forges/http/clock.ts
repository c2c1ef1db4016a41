// A forge's clock, from the Date header of its answers. Grants, waivers and freezes end by time, so a wrong clock on
// this machine must not keep them alive.
import { formatDuration } from '../../core/time.ts';

/** The header counts whole seconds. */
const RESOLUTION_MS = 1000;

/** How far each forge's clock was ahead of this machine's at its last answer. */
const leads = new Map<string, number>();

export interface Clocks {
  /** How far the forge's clock is provably ahead of this machine's. Negative if it is behind, and 0 if it has not said. */
  readonly leadMs: number;
  /** Now, by whichever of the two clocks is ahead: the time to use for whatever runs out. */
  readonly later: number;
  /** Now, by whichever is behind: the time to use for whatever must be waited out. */
  readonly earlier: number;
}

/** The clocks of this machine and of the forge that serves `url`. */
export function clocksAt(url: string): Clocks {
  const leadMs = leads.get(forgeOf(url)) ?? 0;
  const now = Date.now();
  return { leadMs, later: now + Math.max(leadMs, 0), earlier: now + Math.min(leadMs, 0) };
}

/** The forge dated its answer between `sentAt` and now, so a slow answer is never taken for a wrong clock. */
export function noteDate(url: string, date: unknown, sentAt: number): void {
  const dated = Date.parse(String(date));
  if (Number.isNaN(dated)) return;
  leads.set(forgeOf(url), Math.max(dated - Date.now(), 0) + Math.min(dated + RESOLUTION_MS - sentAt, 0));
}

export function describeSkew(url: string): string {
  const { leadMs } = clocksAt(url);
  const unit = Math.abs(leadMs) < 120_000 ? 1000 : 60_000;
  const amount = formatDuration(Math.round(Math.abs(leadMs) / unit) * unit);
  return `This machine's clock is ${amount} ${leadMs > 0 ? 'behind' : 'ahead of'} that of ${forgeOf(url)}.`;
}

export const SET_THE_CLOCK = 'Set the clock that is wrong, here or on the forge, and try again.';

/** GitHub's own hosts answer from a subdomain. */
export function forgeOf(url: string): string {
  return new URL(url).host.replace(/^api\./, '');
}
