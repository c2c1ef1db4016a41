import type { Site } from '../../forges/site.ts';
import { judgeChange } from '../../gate/check/index.ts';
import { publish } from '../../gate/check/publish.ts';
import { lastAttempt } from '../../gate/merge/intents.ts';
import { grantsInForce, leaveUnmerged } from '../../gate/merge/permission.ts';
import { changePath } from '../dashboard/paths.ts';
import type { Service } from '../service.ts';
import { openChanges, post, postAct } from '../store/board.ts';
import { claimStray } from '../store/deliveries.ts';
import { type Sequel, sequelOf } from './pacing.ts';

/** Reads one change, publishes its status, and wakes the writer if there may be something to write. */
export async function judge(service: Service, site: Site, number: number): Promise<Sequel> {
  const { store, ledger, settings, owe } = service;
  const { env } = settings;
  const reader = await service.access.reader(site);
  const judgement = await judgeChange(reader, number, { env });
  const { change, head, verdict, results } = judgement.decision;
  const numbersAt = async (commit: string): Promise<number[]> =>
    (await openChanges(store, site, commit)).map((known) => known.number);
  // Stored first, so that the status's link works and its echo is known.
  const { isNews, isNewHead, leftHead } = await post(store, judgement);
  // It no longer keeps those that shared its head from turning green.
  for (const twin of leftHead ? await numbersAt(leftHead) : []) await owe({ kind: 'judge', site, number: twin });
  try {
    const targetUrl = service.dashboardUrl && service.dashboardUrl + changePath(change);
    const seenAtHead = await numbersAt(head);
    const { isWritten, withheld } = await publish(reader, judgement, { env, targetUrl, seenAtHead });
    if (isWritten) {
      service.metrics.statuses.inc({ verdict });
      service.log.info(
        { change: change.url, head, verdict, code: results[0]?.code, withheld: withheld?.message },
        'published',
      );
    }
    // No event tells when the other changes at this head can be read again.
    return { ...sequelOf(judgement), ...(withheld?.status === 'unknown' && { isUnsettled: true }) };
  } finally {
    // Also when the status could not be set: a queued change that has turned red must still be taken out.
    const attempt = await lastAttempt(ledger, site, number);
    const isGranted = grantsInForce(judgement).length > 0;
    if (attempt?.outcome === null || isGranted) await owe({ kind: 'merge', site, number });
    if (await claimStray(store, head)) await owe({ kind: 'judge', site, number });
    if (isNewHead) await owe({ kind: 'sweep', site }, settings.sweepMs);
    const unmerged = isNews && !isGranted && (await leaveUnmerged(ledger, judgement));
    if (unmerged && verdict === 'allow') await postAct(store, change, unmerged);
  }
}
