// GraphQL gives only the last status of each context. Those before it cost a request, made only where one is green.
import * as z from 'zod';
import type { Check, CheckState, RequiredCheck } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { Instant, isAfter } from '../../core/time.ts';
import { DELETED_ACCOUNT, once } from '../collecting.ts';
import { type GateStatus, isOwnStatus } from '../gate-status.ts';
import { onStatus } from '../http/error.ts';
import { remembering } from '../remembering.ts';
import { at, type GitHubApi, take } from './api.ts';
import { fetchAllItems } from './lists.ts';
import { Actor } from './pull.ts';
import type { Suite } from './suites.ts';

const Shown = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  targetUrl: z.string().nullish(),
  createdAt: Instant,
  creator: Actor,
});
const Statuses = z.object({ contexts: z.array(Shown) }).nullable();

/** The last two are known only from the history. */
export type CommitStatus = z.infer<typeof Shown> & { readonly id?: number; readonly avatarUrl?: string };

const Posted = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
  created_at: Instant,
  creator: z.object({ login: z.string(), id: z.int(), type: z.string(), avatar_url: z.string().optional() }).nullable(),
});

/** Any other word is red. */
const STATES: Readonly<Record<string, CheckState>> = { SUCCESS: 'success', PENDING: 'running', EXPECTED: 'running' };

/** All that has been reported on a commit. */
export interface Reports {
  readonly suites: readonly Suite[];
  readonly shown: readonly CommitStatus[];
  readonly history: () => Promise<readonly CommitStatus[]>;
}

/** The latest status of each context, from a commit's `commitChecks` fields. */
export function statusesOf(commit: unknown): CommitStatus[] {
  return take(Statuses, at(commit, 'status'))?.contexts ?? [];
}

export function gateStatusOn(commit: unknown, name = GATE_STATUS): GateStatus | null {
  const status = statusesOf(commit).find(({ context }) => context === name);
  if (!status) return null;
  return {
    state: status.state.toLowerCase(),
    description: status.description ?? '',
    targetUrl: status.targetUrl || null,
  };
}

/** Oldest first. */
export async function fetchStatusHistory(api: GitHubApi, commit: Sha): Promise<CommitStatus[]> {
  const posted = await fetchAllItems(api, `${api.repoPath}/commits/${commit}/statuses`, z.array(Posted));
  return posted
    .toSorted((a, b) => a.id - b.id)
    .map(({ state, target_url, created_at, creator, ...rest }) => ({
      ...rest,
      state: state.toUpperCase(),
      targetUrl: target_url,
      createdAt: created_at,
      creator: creator ? { login: creator.login, id: creator.id, bot: creator.type === 'Bot' } : DELETED_ACCOUNT,
      avatarUrl: creator?.avatar_url,
    }));
}

/** A green status may hide another account's failure, its own retries, or a start on another base. */
export async function fetchStatusChecks(
  api: GitHubApi,
  { suites, shown, history }: Reports,
  required: readonly RequiredCheck[],
): Promise<Check[]> {
  const viewer = once(() =>
    api.reuse('viewer', async () => take(z.string(), at(await api.select('viewer { login }'), 'login'))),
  );
  const isOwn = ({ context, description = null, creator }: CommitStatus): Promise<boolean> =>
    isOwnStatus({ context, description, creator: creator.login }, viewer);
  const own = await Promise.all(shown.map(isOwn));
  const mayHide = shown.some(({ state }, index) => state === 'SUCCESS' && !own[index]);
  const statuses = mayHide ? withEarlier(shown, await history()) : shown;

  const pinned = new Set(required.flatMap(({ name, appId }) => (name && appId ? name.toLowerCase() : [])));
  const fetchAppIdOnce = remembering((login: string) => fetchAppId(api, login, suites, statuses));
  const fetchCheck = async (status: CommitStatus): Promise<Check> => {
    const check = statusCheck(status);
    if (await isOwn(status)) return { ...check, own: true };
    const workflowId = workflowLeftRed(status, statuses, suites);
    const isPinned = status.creator.bot && pinned.has(status.context.toLowerCase());
    const appId = isPinned ? await fetchAppIdOnce(check.app) : null;
    return { ...check, appId, ...(isPinned && !appId && { appUnknown: true }), ...(workflowId && { workflowId }) };
  };
  return Promise.all(statuses.map(fetchCheck));
}

/** Each context's statuses up to the one that is shown, under its spelling: contexts ignore case. */
function withEarlier(shown: readonly CommitStatus[], history: readonly CommitStatus[]): CommitStatus[] {
  const lastOfEach = new Map(shown.map((status) => [status.context.toLowerCase(), status]));
  return [...lastOfEach].flatMap(([key, last]) => {
    const upTo = history
      .filter(({ context, createdAt }) => context.toLowerCase() === key && !isAfter(createdAt, last.createdAt))
      .map((status) => ({ ...status, context: last.context }));
    return upTo.some(({ createdAt }) => !isAfter(last.createdAt, createdAt)) ? upTo : [...upTo, last];
  });
}

function statusCheck({ id, context, state, targetUrl, createdAt, creator }: CommitStatus): Check {
  const checkState = STATES[state] ?? 'failure';
  return {
    name: context,
    app: creator.login,
    appId: null,
    workflow: null,
    event: null,
    suite: null,
    state: checkState,
    detail: state.toLowerCase(),
    triggeredAt: null,
    startedAt: createdAt,
    completedAt: checkState === 'running' ? null : createdAt,
    ...(id !== undefined && { sequence: id }),
    ...(targetUrl && { url: targetUrl }),
  };
}

/**
 * All workflows post as one account, and only a status's link tells them apart. Returns the workflow of a failure that
 * only other workflows have overwritten. One workflow often completes a status that another left pending, so only
 * failures are tracked separately.
 */
function workflowLeftRed(
  status: CommitStatus,
  all: readonly CommitStatus[],
  suites: readonly Suite[],
): number | undefined {
  const workflowOf = ({ targetUrl }: CommitStatus): number | undefined => {
    const run = Number(/\/actions\/runs\/(\d+)/.exec(targetUrl ?? '')?.[1]);
    return (
      suites.find(({ workflowRun }) => workflowRun?.databaseId === run)?.workflowRun?.workflow.databaseId ?? undefined
    );
  };
  const workflow = Object.hasOwn(STATES, status.state) ? undefined : workflowOf(status);
  if (workflow === undefined) return undefined;
  const later = all.slice(all.indexOf(status) + 1).filter(({ context }) => context === status.context);
  return later.every((other) => (workflowOf(other) ?? workflow) !== workflow) ? workflow : undefined;
}

/** A status shows its creator but not its app. GitHub will not look up a private app, but its bot's avatar has its id. */
async function fetchAppId(
  api: GitHubApi,
  login: string,
  suites: readonly Suite[],
  statuses: readonly CommitStatus[],
): Promise<number | null> {
  const slug = login.replace(/\[bot]$/, '');
  const ofSuite = suites.find(({ app }) => app?.slug === slug)?.app?.databaseId;
  const avatar = statuses.find(({ creator, avatarUrl }) => creator.login === login && avatarUrl)?.avatarUrl;
  const known = ofSuite ?? Number(/\/in\/(\d+)(?:\?|$)/.exec(avatar ?? '')?.[1]);
  if (known) return known;
  const path = `${api.restPath}/apps/${encodeURIComponent(slug)}`;
  return (
    (await api.reuse(path, () => api.http.get(path, z.object({ id: z.int() })).catch(onStatus([403, 404], null))))
      ?.id ?? null
  );
}
