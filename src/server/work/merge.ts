import pLimit, { type LimitFunction } from 'p-limit';
import { type Instant, instantOf } from '../../core/time.ts';
import { repoUrl } from '../../forges/site.ts';
import type { Judgement } from '../../gate/check/judgement.ts';
import { landChange } from '../../gate/merge/land.ts';
import { readLine } from '../../gate/merge/line.ts';
import type { MergeResult, Merger } from '../../gate/merge/merger.ts';
import { permissionNow } from '../../gate/merge/permission.ts';
import { advanceQueue } from '../../gate/queue/index.ts';
import type { SigningKey } from '../../store/signing/keys.ts';
import type { Service } from '../service.ts';
import { saveAct } from '../store/pull-requests.ts';
import { keyOfRepo, type Repo } from '../store/repositories.ts';
import { type RetryPlan, retryPlanOf } from './pacing.ts';
import { queueSoon } from './queue.ts';
import { connectReader } from './repository.ts';

/** A forge can take some seconds to count the status that the gate has just set, and tells nobody when it has. */
const TRIES_WHILE_BLOCKED = 4;

export type Merge = (repo: Repo, subject: number | 'queue') => Promise<RetryPlan>;

/** A merge moves the base under every other, which must then be judged again. So a repository's merges take turns. */
export function mergerOf(service: Service, key: SigningKey): Merge {
  const turns = new Map<string, LimitFunction>();
  return async (repo, subject) => {
    const repository = keyOfRepo(repo);
    const inTurn = turns.get(repository) ?? pLimit(1);
    turns.set(repository, inTurn);
    return inTurn(async () => {
      if (service.stopping.aborted) return { retryAt: instantOf(Date.now()) };
      const merger = await openMerger(service, key, repo);
      return subject === 'queue' ? moveQueueOn(service, merger, repo) : merge(service, merger, repo, subject);
    });
  };
}

async function openMerger(service: Service, key: SigningKey, repo: Repo): Promise<Merger> {
  const { access, ledger, settings } = service;
  const reader = await connectReader(service, repo);
  return {
    reader,
    writer: (purpose) => access.writer(repo.site, purpose),
    ledger,
    key,
    env: settings.env,
  };
}

async function moveQueueOn(service: Service, merger: Merger, repo: Repo): Promise<RetryPlan> {
  const { results, alarms, retryAt } = await advanceQueue(merger, { showsExits: true });
  for (const result of results) await report(service, repo, result);
  for (const { code, message, next } of alarms) service.log.error({ repo: repoUrl(repo.site), code, next }, message);
  return { retryAt };
}

async function merge(service: Service, merger: Merger, repo: Repo, number: number): Promise<RetryPlan> {
  let plan: RetryPlan = {};
  let grantEnd: Instant | undefined;
  function onJudged(judgement: Judgement): void {
    plan = retryPlanOf(judgement);
    grantEnd = permissionNow(judgement).outcome.retryAt;
  }
  const onOther = (other: MergeResult): Promise<void> => report(service, repo, other);
  const deferQueue = (): Promise<void> => queueSoon(service, repo);
  const result = await landChange(merger, number, { queued: true, onJudged, onOther, deferQueue });
  await report(service, repo, result);
  const { action, outcome, decision } = result;
  const { change, verdict } = decision;
  // No event tells the next in line that its turn has come.
  const next = action === 'merged' && (await readLine(merger.ledger, change)).find((place) => place.number !== number);
  if (next) await service.enqueue({ kind: 'judge', ...repo, number: next.number });
  if (action === 'merged' || action === 'dequeued') return {};

  if (outcome.code === 'merge-blocked') return { isUnsettled: true, maxTries: TRIES_WHILE_BLOCKED };
  const isWritePending = verdict === 'allow' && outcome.status === 'pending' && !outcome.retryAt;
  return {
    retryAt: action === 'queued' ? grantEnd : outcome.retryAt,
    isUnsettled: plan.isUnsettled || isWritePending || outcome.status === 'unknown',
    limitedUntil: verdict === 'allow' && outcome.code === 'evidence-unobserved' ? outcome.retryAt : plan.limitedUntil,
  };
}

async function report(service: Service, repo: Repo, result: MergeResult): Promise<void> {
  const { action, outcome, decision, receipt, commit } = result;
  const { change, head, verdict } = decision;
  service.metrics.acts.inc({ action, code: outcome.code });
  const facts = { change: change.url, head, action, code: outcome.code, commit, receipt: receipt?.seq };
  service.log[outcome.status === 'unknown' ? 'warn' : 'info'](facts, outcome.message);
  if (action !== 'none' || verdict === 'allow' || outcome.status === 'unknown')
    await service.health.attempt(() => saveAct(service.store, repo, change, result));
  if (action === 'merged') await service.enqueue({ kind: 'judge', ...repo, number: change.number });
}
