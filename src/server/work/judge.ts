import { instantOf } from '../../core/time.ts';
import type { Site } from '../../forges/site.ts';
import { type Judgement, judgeChange, publish } from '../../jobs/check/index.ts';
import { lastAttempt } from '../../jobs/merge/intents.ts';
import { nothing } from '../../jobs/merge/merger.ts';
import { actInShadow, permissionOf } from '../../jobs/merge/permission.ts';
import { changePath } from '../dashboard/paths.ts';
import type { Service } from '../service.ts';
import { openChanges, post, postAct } from '../store/board.ts';
import { claimStray } from '../store/deliveries.ts';
import { type Sequel, sequelOf } from './pacing.ts';

/** Reads one change, publishes its status, and wakes the writer if there may be something to write. */
export async function judge(service: Service, site: Site, number: number): Promise<Sequel> {
  const { store, ledger, settings, owe } = service;
  const reader = await service.access.reader(site);
  const judgement = await judgeChange(reader, number, { env: settings.env });
  const { decision } = judgement;
  const { change, head, verdict } = decision;
  // Stored first, so that the status's link works and its echo is known.
  const { isNews, isNewHead } = await post(store, judgement);
  try {
    const link = service.dashboardUrl && service.dashboardUrl + changePath(change);
    if (!(await isOvershadowed(service, judgement)) && (await publish(reader, judgement, link))) {
      service.metrics.statuses.inc({ verdict });
      service.log.info({ change: change.url, head, verdict, code: decision.results[0]?.code }, 'published');
    }
  } finally {
    // Also when the status could not be set: a queued change that has turned red must still be taken out.
    const attempt = await lastAttempt(ledger, site, number);
    if (attempt?.outcome === null || isGranted(judgement)) await owe({ kind: 'merge', site, number });
    if (await claimStray(store, head)) await owe({ kind: 'judge', site, number });
    if (isNewHead) await owe({ kind: 'sweep', site }, settings.sweepMs);
    if (isNews) await noteWhyUnmerged(service, judgement);
  }
  return sequelOf(judgement);
}

/** What needs no writer: the record of shadow mode, and why an allowed change is left to a person. */
async function noteWhyUnmerged({ ledger, store }: Service, judgement: Judgement): Promise<void> {
  const { decision, policy } = judgement;
  if (policy.rules.length === 0 || isGranted(judgement)) return;
  const permission = permissionOf(judgement, instantOf(Date.now()));
  const act =
    policy.mode === 'shadow' ? await actInShadow({ ledger }, judgement, permission) : nothing(permission.outcome);
  if (decision.verdict === 'allow') await postAct(store, decision.change, act);
}

/** Only a reason to wake the writer, which reads and decides for itself. */
export function isGranted(judgement: Judgement): boolean {
  return judgement.policy.mode === 'enforce' && permissionOf(judgement, instantOf(Date.now())).grants.length > 0;
}

/** A status belongs to a commit. Where two changes share one, the green of one must not vouch for the other. */
async function isOvershadowed(
  { store }: Service,
  { decision: { change, head, verdict } }: Judgement,
): Promise<boolean> {
  return verdict === 'allow' && (await openChanges(store, change, head)).some((other) => other.verdict !== 'allow');
}
