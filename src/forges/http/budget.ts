// What a forge's rate limits leave to each credential. It is kept for the whole process, as clients come and go.
import type { Instant } from '../../core/time.ts';
import { clocksAt, forgeOf } from './clock.ts';
import type { HttpResponse } from './transport.ts';

/** One hourly allowance, such as GitHub's GraphQL points or its REST requests. */
export interface RateBudget {
  readonly resource: string;
  readonly limit: number;
  readonly remaining: number;
  /** When it resets, in milliseconds by this machine's clock. */
  readonly resetsAt: number;
}

/** Tokens with one `holder`, such as an App's installation, share their limits. */
export interface Spender {
  readonly token: string;
  readonly holder?: string;
}

interface Allowances {
  readonly budgets: Map<string, RateBudget>;
  writesResumeAt: number;
  /** Withdrawals pause only for a limit that a write has met. */
  withdrawalsResumeAt: number;
}

const RESERVED_SHARE = 0.2;

const byHolder = new Map<string, Allowances>();

/** The allowance with the smallest share left. Null if the forge has stated none that still runs. */
export function lowestBudget(url: string, credential: Spender): RateBudget | null {
  const budgets = [...(byHolder.get(keyOf(url, credential))?.budgets.values() ?? [])].filter(isRunning);
  return budgets.toSorted((a, b) => a.remaining / a.limit - b.remaining / b.limit)[0] ?? null;
}

/** Whether what is left should be kept for green statuses and merges. */
export function isBudgetLow(url: string, credential: Spender): boolean {
  const budget = lowestBudget(url, credential);
  return budget !== null && budget.remaining < budget.limit * RESERVED_SHARE;
}

export function noteBudget(url: string, credential: Spender, { headers }: HttpResponse): void {
  // GitLab's names lack the prefix.
  const stated = (name: string): number => Number(headers[`x-ratelimit-${name}`] ?? headers[`ratelimit-${name}`]);
  const [limit, remaining, reset] = [stated('limit'), stated('remaining'), stated('reset')];
  if (!(limit > 0 && remaining >= 0 && reset > 0)) return;
  const resource = String(headers['x-ratelimit-resource'] ?? 'core');
  const resetsAt = reset * 1000 - clocksAt(url).leadMs;
  allowancesOf(url, credential).budgets.set(resource, { resource, limit, remaining, resetsAt });
}

/** GitHub may ban a client that goes on writing through a secondary limit. */
export function pauseWrites(url: string, credential: Spender, until: Instant): void {
  const allowances = allowancesOf(url, credential);
  allowances.writesResumeAt = Math.max(allowances.writesResumeAt, Date.parse(until));
}

/** Extends a pause of writes, if there is one, to withdrawals. */
export function pauseWithdrawals(url: string, credential: Spender): void {
  const allowances = allowancesOf(url, credential);
  allowances.withdrawalsResumeAt = allowances.writesResumeAt;
}

/** In milliseconds. It lies in the past unless such writes are paused. */
export function writesResumeAt(url: string, credential: Spender, { withdraws = false } = {}): number {
  return byHolder.get(keyOf(url, credential))?.[withdraws ? 'withdrawalsResumeAt' : 'writesResumeAt'] ?? 0;
}

function allowancesOf(url: string, credential: Spender): Allowances {
  const key = keyOf(url, credential);
  const known = byHolder.get(key);
  if (known) return known;
  for (const [other, { budgets, writesResumeAt: resumeAt }] of byHolder)
    if (resumeAt <= Date.now() && ![...budgets.values()].some(isRunning)) byHolder.delete(other);
  const fresh = { budgets: new Map(), writesResumeAt: 0, withdrawalsResumeAt: 0 };
  byHolder.set(key, fresh);
  return fresh;
}

function keyOf(url: string, { token, holder = token }: Spender): string {
  return `${forgeOf(url)} ${holder}`;
}

function isRunning({ resetsAt }: RateBudget): boolean {
  return resetsAt > Date.now();
}
