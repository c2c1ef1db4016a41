// Reads one pull request and publishes its status. If it cannot be read, a green status is withdrawn.
import { instantOf } from '../../core/time.ts';
import type { Reader, Reading } from '../../forges/forge.ts';
import { ForgeError } from '../../forges/http/error.ts';
import { judgeChange, type LiveJudgement } from '../../gate/check/index.ts';
import { isOnlyMergeabilityUnknown, publish } from '../../gate/check/publish.ts';
import { lastAttempt } from '../../gate/merge/attempts.ts';
import { grantsInForce, leaveUnmerged } from '../../gate/merge/permission.ts';
import type { Service } from '../service.ts';
import { takeUnmatchedCommit } from '../store/deliveries.ts';
import { markGreen, openPullRequests, saveAct, saveJudgement } from '../store/pull-requests.ts';
import { type Repo, updateRepo } from '../store/repositories.ts';
import { isLinkCurrent, linkTo } from './links.ts';
import { type RetryPlan, retryPlanOf } from './pacing.ts';
import { readerOf } from './repository.ts';
import { greenPullRequests, withdraw } from './withdraw.ts';

/** A green status waits this long for the read that checks it. A forge that hangs would otherwise keep it for 15 s. */
const READ_DEADLINE_MS = 4000;

interface Deadline {
  /** Throws if it has passed, so that a read that was given up on writes nothing. */
  check(): void;
  cancel(): void;
}

export async function judge(service: Service, repo: Repo, number: number): Promise<RetryPlan> {
  const [green] = await greenPullRequests(service, repo, number);
  try {
    return await withDeadline(green !== undefined, (deadline) => readAndPublish(service, repo, number, deadline));
  } catch (error) {
    // The read may have found a new head, and stored it.
    const [doubted] = await greenPullRequests(service, repo, number);
    return { error, isUrgent: doubted && (await withdraw(service, repo, doubted)) !== null };
  }
}

function withDeadline<T>(applies: boolean, work: (deadline: Deadline) => Promise<T>): Promise<T> {
  const expiry = new AbortController();
  return new Promise((resolve, reject) => {
    function expire(): void {
      const message = `The forge took over ${READ_DEADLINE_MS / 1000} s to answer.`;
      expiry.abort(new ForgeError(message, 'It is read again, with more time.', { transient: true }));
      reject(expiry.signal.reason);
    }
    const timer = applies ? setTimeout(expire, READ_DEADLINE_MS) : undefined;
    const cancel = (): void => clearTimeout(timer);
    work({ check: () => expiry.signal.throwIfAborted(), cancel })
      .finally(cancel)
      .then(resolve, reject);
  });
}

async function readAndPublish(service: Service, repo: Repo, number: number, deadline: Deadline): Promise<RetryPlan> {
  const { store, health, limits, settings, enqueue } = service;
  limits.throwIfLimited('reader', repo.site);
  const reader = await readerOf(service, repo);
  const judgement = await judgeChange(reader, number, { env: settings.env });
  const { head, verdict } = judgement.decision;
  deadline.check();
  // Stored first, so that the status's link works, its echo is known, and a green one can be withdrawn.
  const saved = await health.attempt(async () => {
    const result = await saveJudgement(store, repo, judgement);
    if (verdict === 'allow') await markGreen(store, repo, head, 1);
    await updateRepo(store, repo, { read_at: instantOf(Date.now()), missing: 0 });
    return result;
  });
  // It no longer keeps those that shared its head from turning green.
  for (const other of saved?.formerHead ? await numbersAt(service, repo, saved.formerHead) : [])
    await enqueue({ kind: 'judge', ...repo, number: other });
  try {
    return { ...retryPlanOf(judgement), ...(await publishStatus(service, repo, reader, judgement, deadline)) };
  } finally {
    // Also when the status could not be set: a queued pull request that has turned red must still be taken out.
    if (health.isWritable()) await health.attempt(() => followUp(service, repo, judgement, saved?.isChanged));
  }
}

async function numbersAt({ store, health }: Service, repo: Repo, head: string): Promise<number[]> {
  return ((await health.attempt(() => openPullRequests(store, repo, { head }))) ?? []).map(({ number }) => number);
}

async function publishStatus(
  service: Service,
  repo: Repo,
  reader: Reader,
  judgement: LiveJudgement,
  deadline: Deadline,
): Promise<RetryPlan> {
  const { store, health, settings, metrics, log } = service;
  const { decision, reading } = judgement;
  const { change, head, verdict, results } = decision;
  const targetUrl = linkTo(service, change);
  let plan: RetryPlan = {};

  const publishedStatus: Reading['publishedStatus'] = async () => {
    const status = await reading.publishedStatus();
    const isKept = status?.targetUrl && targetUrl && (await isLinkCurrent(service, change, status));
    return isKept ? { ...status, targetUrl } : status;
  };
  const write: Reader['publishStatus'] = async (target, status, ...rest) => {
    deadline.check();
    deadline.cancel();
    const isGreen = status.state === 'success';
    // A green status that is not on record could not be withdrawn.
    if (isGreen && !health.isWritable()) return void (plan = { isUnsettled: true });
    try {
      await reader.publishStatus(target, status, ...rest);
    } catch (error) {
      if (isGreen) return void (plan = { error });
      throw error;
    }
    metrics.statuses.inc({ verdict });
    log.info({ change: change.url, head, verdict, code: results[0]?.code, status: status.description }, 'published');
  };

  const options = { env: settings.env, targetUrl, seenAtHead: await numbersAt(service, repo, head) };
  const current = { ...judgement, reading: { ...reading, publishedStatus } };
  const { isWritten, withheld } = await publish({ ...reader, publishStatus: write }, current, options);
  deadline.check();
  deadline.cancel();
  const mayStayGreen = !isWritten && (withheld?.code === 'mergeability-pending' || isOnlyMergeabilityUnknown(decision));
  if (change.state === 'open' && (verdict !== 'allow' || withheld) && !mayStayGreen)
    await health.attempt(() => markGreen(store, repo, head, 0));
  // No event tells when the other pull requests at this head can be read again.
  return withheld?.status === 'unknown' ? { isUnsettled: true } : plan;
}

/** Wakes the writer if there may be something to write. */
async function followUp(service: Service, repo: Repo, judgement: LiveJudgement, isChanged = false): Promise<void> {
  const { store, ledger, enqueue } = service;
  const { change, head, verdict } = judgement.decision;
  const { number } = change;
  if (await takeUnmatchedCommit(store, head)) await enqueue({ kind: 'judge', ...repo, number });
  const isGranted = grantsInForce(judgement).length > 0;
  if (isGranted || (await lastAttempt(ledger, change))?.outcome === null)
    await enqueue({ kind: 'merge', ...repo, number });
  const unmerged = isChanged && !isGranted && (await leaveUnmerged(ledger, judgement));
  if (unmerged && verdict === 'allow') await saveAct(store, repo, change, unmerged);
}
