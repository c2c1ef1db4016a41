// Which pull requests a sweep reads, and in what order. One is skipped only while its summary is as it was at its
// last read, and never for longer than a set time: no summary shows lost access, or a team's members.
import * as z from 'zod';
import { sha256 } from '../../core/digest.ts';
import { earliest, Instant } from '../../core/time.ts';
import { gateStatusOf } from '../../forges/gate-status.ts';
import type { ListedPull } from '../../forges/summary.ts';
import type { Judgement } from '../check/judgement.ts';
import { permissionNow } from '../merge/permission.ts';
import type { Triage } from './triage.ts';

/** States that end by themselves, and that no forge announces the end of. */
export const PASSING_CODES = new Set(['mergeability-pending', 'head-moved', 'evidence-unobserved']);

/** How many times longer than a green pull request any other may go unread. */
const NOT_GREEN_FACTOR = 2;

/** What a sweep keeps of a pull request's last read. */
export const LastRead = z.object({
  /** In milliseconds. */
  at: z.number(),
  /** Of the summary that was taken before the read. Null if the next sweep must read it again. */
  fingerprint: z.string().nullable(),
  /** The status that it should show. */
  isGreen: z.boolean(),
  description: z.string(),
  /** When the clock alone changes its verdict or its grant. */
  changesAt: Instant.nullable(),
});
export type LastRead = z.infer<typeof LastRead>;

export function lastReadOf(pull: ListedPull | undefined, judgement: Judgement, next: Triage, at: number): LastRead {
  const { decision } = judgement;
  const { outcome } = permissionNow(judgement);
  const mayPass = outcome.code === 'clock-skewed' || decision.results.some(({ code }) => PASSING_CODES.has(code));
  const isSettled = next === 'leave' && !mayPass;
  return {
    at,
    fingerprint: (isSettled && pull?.summary?.fingerprint) || null,
    isGreen: decision.verdict === 'allow',
    description: gateStatusOf(decision).description,
    changesAt: earliest([decision.retryAt, outcome.retryAt]),
  };
}

export interface PlanOptions {
  readonly now: number;
  /** The longest that a green pull request goes unread. */
  readonly rereadMs: number;
  /** Names the repository. Each has its own moment for full reads, so that they are spread over `rereadMs`. */
  readonly repo: string;
  /** Whether a status that differs from the verdict calls for a read. */
  readonly publishes: boolean;
  /** Full reads of what is neither green nor changed then wait, for up to as long again. */
  readonly isBudgetLow: boolean;
}

/** Those to read: green and queued ones first, then those that have waited longest, so that none starves. */
export function pullsToRead(
  pulls: readonly ListedPull[],
  lastReadOfPull: (number: number) => LastRead | undefined,
  options: PlanOptions,
): ListedPull[] {
  const due = pulls.flatMap((pull) => {
    const last = lastReadOfPull(pull.number);
    if (last && !hasChanged(pull, last, options) && !isDue(last, options)) return [];
    const isUrgent = pull.queued || last?.isGreen || pull.summary?.gateStatuses.some(({ isGreen }) => isGreen);
    // The head start is bounded, so that a budget too small for all the green ones still reaches the others.
    return { pull, waitingSince: (last?.at ?? options.now - options.rereadMs) - (isUrgent ? headStartMs(options) : 0) };
  });
  return due.toSorted((a, b) => a.waitingSince - b.waitingSince).map(({ pull }) => pull);
}

function headStartMs({ rereadMs }: PlanOptions): number {
  return 2 * NOT_GREEN_FACTOR * rereadMs;
}

function hasChanged({ queued, summary }: ListedPull, last: LastRead, { now, publishes }: PlanOptions): boolean {
  if (queued || summary?.fingerprint !== last.fingerprint) return true;
  if (now < last.at || (last.changesAt && Date.parse(last.changesAt) <= now)) return true;
  const { gateStatuses } = summary;
  const isShown =
    gateStatuses.length > 0 &&
    gateStatuses.every(({ isGreen, description }) => isGreen === last.isGreen && description === last.description);
  return publishes && !isShown;
}

/** A repository's pull requests come due together, so that they share a batch. */
function isDue({ at, isGreen }: LastRead, { now, rereadMs, repo, isBudgetLow }: PlanOptions): boolean {
  const windowMs = rereadMs * (isGreen ? 1 : NOT_GREEN_FACTOR * (isBudgetLow ? 2 : 1));
  const offsetMs = Number.parseInt(sha256(repo).slice(0, 10), 16);
  return Math.floor((now + offsetMs) / windowMs) > Math.floor((at + offsetMs) / windowMs);
}
