// Green means checked. When there is reason to doubt a green status and it cannot be checked, it becomes pending.
import type { Ruling } from '../../core/decide.ts';
import { messageOf } from '../../core/errors.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { unknown } from '../../core/result.ts';
import { gateStatusOf } from '../../forges/gate-status.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { changeUrl } from '../../forges/urls.ts';
import type { Service } from '../service.ts';
import {
  markGreen,
  type OpenPullRequest,
  openPullRequests,
  pullRequestKey,
  saveWithdrawal,
} from '../store/pull-requests.ts';
import { findRepo, keyOfRepo, type Repo } from '../store/repositories.ts';
import { linkTo } from './links.ts';

const UNREAD: Omit<Ruling, 'head'> = {
  verdict: 'wait',
  retryAt: null,
  results: [
    {
      id: 'read',
      ...unknown(
        'evidence-unobserved',
        'The pull request could not be read again, so its green status is withdrawn.',
        "The server keeps trying. If this lasts, check the forge and the server's access to the repository.",
      ),
    },
  ],
};

/** Those of the repository's open pull requests whose head may show a green status. */
export async function greenPullRequests(service: Service, repo: Repo, number?: number): Promise<OpenPullRequest[]> {
  const { store, health, unstoredWithdrawals } = service;
  const open = await health.attempt(() => openPullRequests(store, repo, number ? { number } : {}));
  return (open ?? []).filter(({ green, head }) => green && !unstoredWithdrawals.has(`${keyOfRepo(repo)} ${head}`));
}

/** Gives why it failed, or null. It is written once, however long the pull request stays unreadable. */
export async function withdraw(service: Service, repo: Repo, { number, head }: OpenPullRequest): Promise<unknown> {
  const { access, store, health, limits, metrics, log } = service;
  const { site } = repo;
  const facts = { change: changeUrl(site, number), head };
  // The status would go to the repository that has the name now.
  if ((await health.attempt(() => findRepo(store, repo)))?.isNameTaken) return null;
  const ruling = { ...UNREAD, head: Sha.parse(head) };
  try {
    limits.throwIfLimited('withdrawals', site);
    const status = gateStatusOf(ruling, linkTo(service, { ...site, number }));
    await (await access.reader(site)).publishStatus({ number, head: ruling.head }, status);
  } catch (error) {
    if (error instanceof ForgeError && error.retryAt) limits.note('withdrawals', site, error.retryAt);
    metrics.withdrawals.inc({ result: 'failed' });
    log.error(facts, `A green status could not be withdrawn. ${messageOf(error)}`);
    return error;
  }
  metrics.withdrawals.inc({ result: 'done' });
  log.warn(facts, 'withdrew a green status');
  await health.attempt(async () => {
    await markGreen(store, repo, head, 0);
    for (const atHead of await openPullRequests(store, repo, { head }))
      await saveWithdrawal(store, pullRequestKey(repo, atHead.number), ruling);
  });
  if (!health.isWritable()) service.unstoredWithdrawals.add(`${keyOfRepo(repo)} ${head}`);
  return null;
}
