// The little that the queue keeps in the ledger. The rest is on its branches.
import * as z from 'zod';
import type { Change } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { failed, type Outcome } from '../../core/result.ts';
import { repoUrl, type Site } from '../../forges/site.ts';
import { defineKind } from '../../store/ledger/entry.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import { filingRepo, lastAttempt, writerRepo } from '../merge/attempts.ts';
import { ledgerRepo } from '../merge/records.ts';

/** A head that was taken out of the queue, or with no `reason` put back. */
const EXIT = defineKind('queue-exit', z.object({ url: z.string(), head: Sha, reason: z.string().nullable() }));

/** Whether the repository has queue branches, so that they are removed even if no pull request is left to ask. */
const ACTIVITY = defineKind('queue-activity', z.object({ url: z.string(), isActive: z.boolean() }));

export function failedInQueue(reason: string): Outcome {
  return failed(
    'queue-failed',
    `The pull request was taken out of the queue, as it failed twice with a base that is green by itself. ${reason}`,
    'Merge the base into the branch, fix the cause and push. To try this head again, run: headlock merge',
  );
}

/** Why this head is out of the queue, or null. */
export async function exitOf(ledger: Entries, change: Change): Promise<Outcome | null> {
  const last = await ledger.last(EXIT, { repo: writerRepo(change), number: change.number });
  return last?.body.head === change.head && last.body.reason !== null ? failedInQueue(last.body.reason) : null;
}

export async function recordExit(ledger: Entries, change: Change, reason: string | null): Promise<void> {
  const { url, head, number } = change;
  await ledger.append(EXIT, { repo: await filingRepo(ledger, change), number, body: { url, head, reason } });
}

export async function isQueueActive(ledger: Entries, site: Site): Promise<boolean> {
  for await (const { body } of ledger.entries(ACTIVITY, { repo: ledgerRepo(site), newestFirst: true }))
    if (body.url === repoUrl(site).toLowerCase()) return body.isActive;
  return false;
}

export async function recordActivity(ledger: Entries, site: Site, isNowActive: boolean): Promise<void> {
  if ((await isQueueActive(ledger, site)) === isNowActive) return;
  const body = { url: repoUrl(site).toLowerCase(), isActive: isNowActive };
  await ledger.append(ACTIVITY, { repo: ledgerRepo(site), body });
}

/** Whether the writer merged this pull request, or may have, on the strength of that combined commit. */
export async function wasLandedBy(ledger: Entries, change: Change, commit: Sha): Promise<boolean> {
  const last = await lastAttempt(ledger, change);
  const mayHaveLanded = ['merged', 'on-base', undefined].includes(last?.outcome?.result);
  return mayHaveLanded && last?.intent.body.authorisation.tested?.commit === commit;
}
