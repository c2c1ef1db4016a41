// What the writer's records say of a merge. The ledger's chain vouches for them, so no signature is checked here.
import * as z from 'zod';
import { isAfter } from '../core/time.ts';
import type { Merge } from '../forges/history.ts';
import { isRepoKey } from '../forges/repo-key.ts';
import { namesOfRepo } from '../gate/ledger/repositories.ts';
import type { AuditedRepo } from './identify.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import { INTENT, OUTCOME, RECEIPT } from '../gate/merge/records.ts';
import { RECEIPT_PREDICATE, type Receipt } from '../gate/receipt/predicate.ts';

export interface WriterRecord {
  /** The one that proves this very merge. */
  readonly receipt: Receipt | null;
  /** Whether the writer keeps its records in this ledger, and had no part in the merge. */
  readonly isBypassed: boolean;
}

export type WriterRecords = (merge: Merge, head: string | null) => Promise<WriterRecord>;

const Statement = z.object({ predicate: RECEIPT_PREDICATE.schema });

export async function writerRecords(ledger: Entries, { key, urls }: AuditedRepo): Promise<WriterRecords> {
  // Release 0.1's writer filed its entries under owner/name.
  const repo = [key, ...urls.flatMap(namesOfRepo)];
  const isOwn = ({ repo: filed, body }: { repo: string; body: { url: string } }): boolean =>
    isRepoKey(filed) || urls.some((url) => body.url.toLowerCase().startsWith(`${url}/`));
  const [first] = await ledger.list(INTENT, { repo, limit: 1 });
  return async (merge, head) => {
    if (!first) return { receipt: null, isBypassed: false };
    const all = await ledger.list([INTENT, OUTCOME, RECEIPT], { repo, number: merge.number });
    const entries = all.filter(isOwn);
    const proof = entries
      .filter((entry) => entry.kind === 'receipt')
      .findLast(
        ({ body }) => body.action === 'merged' && (head ? body.head === head : body.commit === merge.mergeCommit),
      );
    if (proof) {
      const { predicate } = Statement.parse(JSON.parse(Buffer.from(proof.body.envelope.payload, 'base64').toString()));
      // One that was retargeted during the write was judged for another branch.
      return { receipt: predicate.base.branch === merge.base ? predicate : null, isBypassed: false };
    }
    const ended = entries.flatMap(({ kind, body }) => (kind === 'outcome' ? body.intent : []));
    const isUnsettled = entries.some(({ kind, seq }) => kind === 'intent' && !ended.includes(seq));
    return { receipt: null, isBypassed: !isUnsettled && isAfter(merge.mergedAt, first.at) };
  };
}
