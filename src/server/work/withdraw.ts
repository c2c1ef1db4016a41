// Green means checked. When there is reason to doubt a green status and it cannot be checked, it becomes pending.
import type { Ruling } from '../../core/decide.ts';
import { messageOf } from '../../core/errors.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { type Outcome, unknown } from '../../core/result.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { gateStatusOf } from '../../forges/gate-status.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { changeUrl } from '../../forges/urls.ts';
import type { Service } from '../service.ts';
import { groupsOf, type StoredGroup, updateGroup } from '../store/groups.ts';
import {
  markGreen,
  type OpenPullRequest,
  openPullRequests,
  pullRequestKey,
  saveWithdrawal,
} from '../store/pull-requests.ts';
import { findRepo, keyOfRepo, type Repo } from '../store/repositories.ts';
import { linkTo } from './links.ts';
import { isRefusal, refreshRepo } from './repository.ts';

const UNREAD = unknown(
  'evidence-unobserved',
  'The pull request could not be read again, so its green status is withdrawn.',
  "The server keeps trying. If this lasts, check the forge and the server's access to the repository.",
);

export function waitingOn(head: string, why: Outcome): Ruling {
  return { verdict: 'wait', head: Sha.parse(head), retryAt: null, results: [{ id: 'read', ...why }] };
}

export function headKey(repo: Repo, head: string): string {
  return `${keyOfRepo(repo)} ${head}`;
}

/** Those of the repository's open pull requests whose head may show a green status. */
export async function greenPullRequests(service: Service, repo: Repo, number?: number): Promise<OpenPullRequest[]> {
  const { store, health, openWithdrawals } = service;
  const open = await health.attempt(() => openPullRequests(store, repo, number ? { number } : {}));
  return (open ?? []).filter(({ green, head }) => green && openWithdrawals.get(headKey(repo, head)) !== 'unstored');
}

/** False if the status may still be green. It is written once, however long the pull request stays unreadable. */
export async function withdraw(service: Service, repo: Repo, { number, head }: OpenPullRequest): Promise<boolean> {
  const { store, health, openWithdrawals, enqueue } = service;
  // Its merge groups come first: they land with no further look at its head.
  for (const group of (await health.attempt(() => groupsOf(store, repo, { number }))) ?? []) {
    await withdrawGroup(service, repo, group);
    await enqueue({ kind: 'group', ...repo, head: group.head, base: group.base });
  }
  const atHead = (await health.attempt(() => openPullRequests(store, repo, { head }))) ?? [];
  const contexts = [...new Set(atHead.flatMap(({ boundStatus }) => boundStatus ?? [])), GATE_STATUS];
  if (!(await replaceGreen(service, repo, { number, head, contexts }))) {
    openWithdrawals.set(headKey(repo, head), 'failed');
    return false;
  }
  const ruling = waitingOn(head, UNREAD);
  await health.attempt(async () => {
    await markGreen(store, repo, head, 0);
    for (const row of atHead) await saveWithdrawal(store, pullRequestKey(repo, row.number), ruling);
  });
  if (health.isWritable()) openWithdrawals.delete(headKey(repo, head));
  else openWithdrawals.set(headKey(repo, head), 'unstored');
  return true;
}

/** False if the status may still be green. */
export async function withdrawGroup(service: Service, repo: Repo, group: StoredGroup): Promise<boolean> {
  const { number, head, green, boundStatus } = group;
  if (!green) return true;
  const contexts = boundStatus ? [boundStatus, GATE_STATUS] : [GATE_STATUS];
  const isDone = await replaceGreen(service, repo, { number, head, contexts });
  if (isDone) await service.health.attempt(() => updateGroup(service.store, repo, head, { green: 0 }));
  return isDone;
}

interface GreenStatuses {
  readonly number: number;
  readonly head: string;
  readonly contexts: readonly string[];
}

/** Writes pending statuses, with no read. False if one could not be written. */
async function replaceGreen(service: Service, repo: Repo, green: GreenStatuses): Promise<boolean> {
  const { limits, metrics, log } = service;
  const { number, head, contexts } = green;
  const facts = { change: changeUrl(repo.site, number), head };
  const ruling = waitingOn(head, UNREAD);
  const write = async ({ site }: Repo): Promise<void> => {
    const status = gateStatusOf(ruling, linkTo(service, { ...site, number }));
    const reader = await service.access.reader(site);
    const change = { number, head: ruling.head };
    if (reader.withdrawStatus) return reader.withdrawStatus(change, status);
    for (const context of contexts) await reader.publishStatus(change, status, context);
  };
  try {
    limits.throwIfLimited('withdrawals', repo.site);
    await underPresentName(service, repo, write);
  } catch (error) {
    if (error instanceof ForgeError && error.retryAt) limits.note('withdrawals', repo.site, error.retryAt);
    metrics.withdrawals.inc({ result: 'failed' });
    log.error(facts, `A green status could not be withdrawn. ${messageOf(error)}`);
    return false;
  }
  metrics.withdrawals.inc({ result: 'done' });
  log.warn(facts, 'withdrew a green status');
  return true;
}

/** A write to a former name is redirected, or goes to the repository that has taken that name. */
async function underPresentName(service: Service, repo: Repo, write: (repo: Repo) => Promise<void>): Promise<void> {
  const isNameTaken = (await service.health.attempt(() => findRepo(service.store, repo)))?.isNameTaken;
  if (isNameTaken) return write((await refreshRepo(service, repo)).repo);
  try {
    await write(repo);
  } catch (error) {
    const current = isRefusal(error) ? (await refreshRepo(service, repo)).repo : repo;
    if (current.site.repo === repo.site.repo) throw error;
    await write(current);
  }
}
