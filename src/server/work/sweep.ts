// A sweep only picks pull requests. Were it to publish, its older reading could overwrite what an event has just set.
import { boundStatus, requiresBoundStatus } from '../../core/rules/checks/selector.ts';
import { instantOf } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { OpenChange } from '../../forges/forge.ts';
import { type GateStatus, gateStatusOf } from '../../forges/gate-status.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { unmetIn } from '../../gate/check/clocks.ts';
import type { LiveJudgement } from '../../gate/check/index.ts';
import { standingOn } from '../../gate/check/publish.ts';
import { unsettledChanges } from '../../gate/merge/attempts.ts';
import { grantsInForce } from '../../gate/merge/permission.ts';
import { disqualification } from '../../gate/merge/queue.ts';
import { judgeOpenChanges } from '../../gate/sweep/open.ts';
import type { Service } from '../service.ts';
import { digestOf, openPullRequests, statusText } from '../store/pull-requests.ts';
import { findRepo, type Repo, updateRepo } from '../store/repositories.ts';
import { isLinkCurrent } from './links.ts';
import { inMs, type RetryPlan, retryPlanOf } from './pacing.ts';
import { refreshRepo } from './repository.ts';
import { afterFailedSweep } from './sweep-failure.ts';

export async function sweep(service: Service, known: Repo): Promise<RetryPlan> {
  const { store, health, limits, settings, stopping } = service;
  const before = await health.attempt(() => findRepo(store, known));
  const read = new Set<number>();
  let repo = known;
  try {
    limits.throwIfLimited('reader', repo.site);
    const refreshed = await refreshRepo(service, known);
    repo = refreshed.repo;
    if (!refreshed.info.isArchived) await pickPullRequests(service, repo, read);
  } catch (error) {
    if (error === stopping.reason) throw error;
    return afterFailedSweep(service, repo, { error, before, read });
  }
  const now = instantOf(Date.now());
  const checked = { read_at: now, swept_at: now, failing_since: null, ...(before?.announced && { announced: null }) };
  await health.attempt(() => updateRepo(store, repo, checked));
  return { retryAt: inMs(settings.sweepMs) };
}

/** Adds to `read` each pull request that it has checked or passed on. Throws if a green one could not be read. */
async function pickPullRequests(service: Service, repo: Repo, read: Set<number>): Promise<void> {
  const { store, ledger, health, settings, enqueue } = service;
  const stored = (await health.attempt(() => openPullRequests(store, repo))) ?? [];
  const unseen = new Map(stored.map((row) => [row.number, row]));
  for (const number of (await health.attempt(() => unsettledChanges(ledger, repo.site, repo.repoId))) ?? [])
    await enqueue({ kind: 'merge', ...repo, number });
  const failures: string[] = [];

  async function pick({ number, queued }: OpenChange, judging: Promise<LiveJudgement>): Promise<void> {
    const judged = await observe(() => judging);
    const limitedUntil = judged.observed ? retryPlanOf(judged.value).limitedUntil : judged.retryAt;
    if (limitedUntil)
      throw new ForgeError('The rate limit ended a sweep.', 'It runs again.', { retryAt: limitedUntil });
    service.stopping.throwIfAborted();
    const row = unseen.get(number);
    unseen.delete(number);
    const failure = judged.observed ? readFailureIn(judged.value) : `Could not read it: ${judged.reason}.`;
    if (failure && row?.green) return void failures.push(`Pull request ${number}: ${failure}`);
    read.add(number);
    const isShown =
      judged.observed && row?.digest === digestOf(judged.value) && (await isPublished(service, judged.value));
    if (!isShown) await enqueue({ kind: 'judge', ...repo, number });
    const isGranted = isShown && grantsInForce(judged.value).length > 0;
    if (isGranted || (queued && judged.observed && disqualification(judged.value)))
      await enqueue({ kind: 'merge', ...repo, number });
  }

  await judgeOpenChanges(await service.access.reader(repo.site), settings.env, pick);
  // What is left was closed, merged or deleted, and no event said so.
  for (const number of unseen.keys()) await enqueue({ kind: 'judge', ...repo, number });
  if (failures[0]) throw new ForgeError(failures[0], 'The next sweep tries again.', { transient: true });
}

/** The reason, if all that speaks against the pull request is something that could not be read. */
function readFailureIn({ decision }: LiveJudgement): string | undefined {
  const unmet = unmetIn(decision);
  return unmet.every(({ code }) => code === 'evidence-unobserved') ? unmet[0]?.message : undefined;
}

async function isPublished(service: Service, { decision, reading, evidence }: LiveJudgement): Promise<boolean> {
  const { change } = decision;
  const isCurrent = async (status: GateStatus | null): Promise<boolean> =>
    status !== null &&
    statusText(status) === statusText(gateStatusOf(decision)) &&
    isLinkCurrent(service, change, status);
  if (!(await isCurrent(await standingOn(reading)))) return false;
  const { publishedAs } = reading;
  const bound = publishedAs && (await standingOn({ publishedStatus: () => publishedAs(boundStatus(change.base)) }));
  if (bound) return isCurrent(bound);
  return !(
    publishedAs &&
    evidence.requiredChecks.observed &&
    requiresBoundStatus(evidence.requiredChecks.value, change.base)
  );
}
