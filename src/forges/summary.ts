// The list of open pull requests, with a cheap summary of each. A summary can excuse a read, and is never evidence.
import { sha256 } from '../core/digest.ts';
import { hasGateName } from '../core/rules/checks/selector.ts';
import type { Instant } from '../core/time.ts';
import { clocksAt } from './http/clock.ts';

/** Forges date an update to the second, so one this recent could be followed by another of the same date. */
const SAME_DATE_MS = 2000;

export interface ListedPull {
  readonly number: number;
  /** False only if it is known to be in no merge queue. */
  readonly queued: boolean;
  /** Absent if it was not asked for, or could not be had. */
  readonly summary?: PullSummary;
}

export interface PullSummary {
  /** Changes with the pull request, its checks and the default branch, but not with the gate's own statuses. */
  readonly fingerprint: string;
  /** The gate's statuses, as they stand on the head. */
  readonly gateStatuses: readonly ShownStatus[];
}

export interface ShownStatus {
  readonly isGreen: boolean;
  readonly description: string | null;
}

export interface ListOptions {
  readonly withSummaries: boolean;
}

export interface SummaryFacts {
  readonly updatedAt: Instant;
  /** Oldest first. */
  readonly statuses: readonly { readonly name: string; readonly state: string; readonly description: string | null }[];
  /** Whatever else shows that it has changed. */
  readonly others: unknown;
}

export function summaryOf(forgeUrl: string, { updatedAt, statuses, others }: SummaryFacts): PullSummary | undefined {
  if (Math.abs(Date.now() + clocksAt(forgeUrl).leadMs - Date.parse(updatedAt)) < SAME_DATE_MS) return undefined;
  const own = new Map(statuses.filter(({ name }) => hasGateName(name)).map((status) => [status.name, status]));
  return {
    fingerprint: sha256(JSON.stringify([updatedAt, statuses.filter(({ name }) => !own.has(name)), others])),
    gateStatuses: [...own.values()].map(({ state, description }) => ({ isGreen: state === 'success', description })),
  };
}
