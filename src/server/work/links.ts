// The link in a status. Servers that share a ledger may each have another address, and must not undo each other's.
import type { Change } from '../../core/evidence/evidence.ts';
import type { GateStatus } from '../../forges/gate-status.ts';
import { pullRequestPath } from '../dashboard/paths.ts';
import type { Service } from '../service.ts';

export function linkTo(
  { dashboardUrl }: Service,
  change: Pick<Change, 'forge' | 'repo' | 'number'>,
): string | undefined {
  return dashboardUrl && dashboardUrl + pullRequestPath(change);
}

/** Of the servers that were given `--url`, the last to start decides where links lead. */
export async function claimLinks({ store, settings }: Service): Promise<void> {
  if (settings.url && settings.gates) await store.updateTable('headlock_serve').set({ url: settings.url }).execute();
}

/** Whether the status's link need not be written again. */
export async function isLinkCurrent(service: Service, change: Change, { targetUrl }: GateStatus): Promise<boolean> {
  const { store, health, settings } = service;
  const own = linkTo(service, change);
  if (!own || own === targetUrl) return true;
  if (!targetUrl?.endsWith(pullRequestPath(change))) return false;
  const stored = await health.attempt(() => store.selectFrom('headlock_serve').select('url').executeTakeFirst());
  return !settings.url || stored?.url !== settings.url;
}
