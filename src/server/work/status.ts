// Publishes a verdict, and keeps the record of which heads may show a green status.
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import type { Reader, Reading } from '../../forges/forge.ts';
import type { GateStatus } from '../../forges/gate-status.ts';
import type { LiveJudgement } from '../../gate/check/index.ts';
import { isOnlyMergeabilityUnknown, publish } from '../../gate/check/publish.ts';
import type { Service } from '../service.ts';
import { markNotGreen, openPullRequests, pullRequestKey, saveBoundStatus } from '../store/pull-requests.ts';
import type { Repo } from '../store/repositories.ts';
import type { Deadline } from './deadline.ts';
import { isLinkCurrent, linkTo } from './links.ts';
import type { RetryPlan } from './pacing.ts';

export async function numbersAt({ store, health }: Service, repo: Repo, head: string): Promise<number[]> {
  return ((await health.attempt(() => openPullRequests(store, repo, { head }))) ?? []).map(({ number }) => number);
}

export async function publishStatus(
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

  const recordBoundStatus = (name: string | null): Promise<void> =>
    health.attempt(() => saveBoundStatus(store, pullRequestKey(repo, change.number), name));
  /** A link that another server wrote counts as this one's own. */
  const withOwnLink = async (status: GateStatus | null): Promise<GateStatus | null> => {
    const isKept = status?.targetUrl && targetUrl && (await isLinkCurrent(service, change, status));
    return isKept ? { ...status, targetUrl } : status;
  };
  const write: Reader['publishStatus'] = async (target, status, context) => {
    deadline.check();
    deadline.cancel();
    const isGreen = status.state === 'success';
    if (context) await recordBoundStatus(context);
    // A green status that is not on record could not be withdrawn.
    if (isGreen && !health.isWritable()) return void (plan = { isUnsettled: true });
    try {
      await reader.publishStatus(target, status, context);
    } catch (error) {
      if (isGreen) return void (plan = { error });
      throw error;
    }
    metrics.statuses.inc({ verdict });
    log.info({ change: change.url, head, verdict, code: results[0]?.code, status: status.description }, 'published');
  };

  const options = { env: settings.env, targetUrl, seenAtHead: await numbersAt(service, repo, head) };
  const { publishedAs } = reading;
  const statuses: Partial<Reading> = {
    publishedStatus: () => reading.publishedStatus().then(withOwnLink),
    publishedAs: publishedAs && ((context) => publishedAs(context).then(withOwnLink)),
  };
  const current = { ...judgement, reading: { ...reading, ...statuses } };
  const { isWritten, withheld, contexts } = await publish({ ...reader, publishStatus: write }, current, options);
  deadline.check();
  deadline.cancel();
  const bound = contexts.find((name) => name !== GATE_STATUS) ?? null;
  await recordBoundStatus(bound);
  const awaitsMergeability = withheld?.code === 'mergeability-pending' || isOnlyMergeabilityUnknown(decision);
  // Of two statuses, one may be green although the other is withheld or rewritten.
  const mayStayGreen = bound ? verdict === 'allow' || awaitsMergeability : !isWritten && awaitsMergeability;
  if (change.state === 'open' && (verdict !== 'allow' || withheld) && !mayStayGreen)
    await health.attempt(() => markNotGreen(store, repo, change));
  // No event tells when the other pull requests at this head can be read again.
  return withheld?.status === 'unknown' ? { isUnsettled: true } : plan;
}
