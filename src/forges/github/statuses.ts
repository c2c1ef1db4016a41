// GraphQL gives only the last status of each context. Those before it cost a request, made only when they matter.
import * as z from 'zod';
import type { Check } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { checks as checksRule } from '../../core/rules/checks/index.ts';
import { Instant, isAfter } from '../../core/time.ts';
import { DELETED_ACCOUNT } from '../collecting.ts';
import { allItems, type GitHubApi } from './api.ts';
import { statusCheck } from './checks.ts';

const Posted = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  created_at: Instant,
  creator: z.object({ login: z.string(), id: z.int(), type: z.string() }).nullable(),
});

export function statusHistory(api: GitHubApi, commit: Sha): Promise<z.infer<typeof Posted>[]> {
  return allItems(api, `${api.repoPath}/commits/${commit}/statuses`, Posted);
}

interface Interest {
  readonly needs: Needs;
  readonly baseChangedAt: () => Promise<Instant | null>;
}

/** Adds what each status's creator posted before it, if a green one may follow a failure, or a start on another base. */
export async function withEarlierStatuses(
  checks: readonly Check[],
  history: () => ReturnType<typeof statusHistory>,
  interest: Interest,
): Promise<readonly Check[]> {
  const statuses = checks.filter(({ suite, own }) => suite === null && !own);
  const green = statuses.filter(({ state }) => state === 'success');
  if (green.length === 0) return checks;
  const countsReruns = interest.needs.usesOf(checksRule).some((options) => options['max-reruns'] !== undefined);
  if (!countsReruns) {
    const changedAt = await interest.baseChangedAt();
    if (!green.some(({ startedAt }) => changedAt && startedAt && isAfter(startedAt, changedAt))) return checks;
  }
  const earlier = (await history()).flatMap(({ id, context, state, created_at: createdAt, creator }) => {
    const { login } = creator ?? DELETED_ACCOUNT;
    const shown = statuses.filter(({ name, app }) => app === login && name.toLowerCase() === context.toLowerCase());
    const [same] = shown;
    if (!same || !shown.every(({ startedAt }) => startedAt && isAfter(startedAt, createdAt))) return [];
    return { ...statusCheck({ context: same.name, state: state.toUpperCase(), createdAt }, login), sequence: id };
  });
  return [...checks, ...earlier];
}
