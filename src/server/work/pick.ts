// A sweep only picks pull requests. Were it to publish, its older reading could overwrite what an event has just set.
import { boundStatus, requiresBoundStatus } from '../../core/rules/checks/selector.ts';
import { observe } from '../../forges/collecting.ts';
import type { OpenChange } from '../../forges/forge.ts';
import { type GateStatus, gateStatusOf } from '../../forges/gate-status.ts';
import { ForgeError } from '../../forges/http/error.ts';
import type { ListedPull } from '../../forges/summary.ts';
import { unmetIn } from '../../gate/check/clocks.ts';
import type { LiveJudgement } from '../../gate/check/index.ts';
import { fetchGateStatus } from '../../gate/check/publish.ts';
import { judgeOpenChanges } from '../../gate/sweep/open.ts';
import { lastReadOf, pullsToRead } from '../../gate/sweep/plan.ts';
import { triage } from '../../gate/sweep/triage.ts';
import type { Service } from '../service.ts';
import { digestOf, openPullRequests, statusText } from '../store/pull-requests.ts';
import { keyOfRepo, type Repo } from '../store/repositories.ts';
import type { LastReads } from '../store/sweeps.ts';
import { isLinkCurrent } from './links.ts';
import { retryPlanOf } from './pacing.ts';

/** A green pull request is read in full at least once in this many sweeps. */
const SWEEPS_PER_REREAD = 9;

/** Both are brought up to date as the sweep goes, so they hold when it fails too. */
export interface Progress {
  readonly lastReads: LastReads;
  /** The pull requests that were checked or passed on. */
  readonly read: Set<number>;
}

/** Throws if a green one could not be read. */
export async function pickPullRequests(
  service: Service,
  repo: Repo,
  listed: readonly ListedPull[],
  { lastReads, read }: Progress,
): Promise<void> {
  const { store, health, access, settings, enqueue } = service;
  const stored = (await health.attempt(() => openPullRequests(store, repo))) ?? [];
  const rows = new Map(stored.map((row) => [row.number, row]));
  const pulls = new Map(listed.map((pull) => [pull.number, pull]));
  for (const [number, last] of lastReads) {
    if (!pulls.has(number)) lastReads.delete(number);
    else if (rows.get(number)?.digest !== last.digest) last.fingerprint = null;
  }
  // These were closed, merged or deleted, and no event said so.
  for (const number of rows.keys()) if (!pulls.has(number)) await enqueue({ kind: 'judge', ...repo, number });

  const [reader, now] = [await access.reader(repo.site), Date.now()];
  const due = pullsToRead(listed, (number) => lastReads.get(number), {
    now,
    rereadMs: SWEEPS_PER_REREAD * settings.sweepMs,
    repo: keyOfRepo(repo),
    publishes: true,
    isBudgetLow: reader.isBudgetLow?.() === true,
  });
  for (const pull of listed) if (!due.includes(pull)) read.add(pull.number);
  const failures: string[] = [];

  async function pick(open: OpenChange, judging: Promise<LiveJudgement>): Promise<void> {
    const { number } = open;
    const judged = await observe(() => judging);
    const limitedUntil = judged.observed ? retryPlanOf(judged.value).limitedUntil : judged.retryAt;
    if (limitedUntil)
      throw new ForgeError('The rate limit ended a sweep.', 'It runs again.', { retryAt: limitedUntil });
    service.stopping.throwIfAborted();
    const row = rows.get(number);
    const failure = judged.observed ? readFailureIn(judged.value) : `Could not read it: ${judged.reason}.`;
    if (failure && row?.green) return void failures.push(`Pull request ${number}: ${failure}`);
    read.add(number);
    if (!judged.observed) return enqueue({ kind: 'judge', ...repo, number });

    const [digest, next] = [digestOf(judged.value), triage(open, judged.value)];
    const isShown = row?.digest === digest && (await isPublished(service, judged.value));
    // That task wakes the writer itself, once the status is set.
    if (!isShown) await enqueue({ kind: 'judge', ...repo, number });
    if (next === 'revoke' || (next === 'merge' && isShown)) await enqueue({ kind: 'merge', ...repo, number });
    lastReads.set(number, { ...lastReadOf(pulls.get(number), judged.value, next, now), digest });
  }

  await judgeOpenChanges(reader, settings.env, due, pick);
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
  if (!(await isCurrent(await fetchGateStatus(reading)))) return false;
  const { publishedAs } = reading;
  const bound =
    publishedAs && (await fetchGateStatus({ publishedStatus: () => publishedAs(boundStatus(change.base)) }));
  if (bound) return isCurrent(bound);
  return !(
    publishedAs &&
    evidence.requiredChecks.observed &&
    requiresBoundStatus(evidence.requiredChecks.value, change.base)
  );
}
