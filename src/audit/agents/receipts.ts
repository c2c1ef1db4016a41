// The agent that each receipt names. The ledger's chain vouches for the entry, so no signature is checked here.
import * as z from 'zod';
import { isRepoKey } from '../../forges/repo-key.ts';
import type { RECEIPT } from '../../gate/merge/records.ts';
import type { EntryOf } from '../../store/ledger/entry.ts';
import { agentOf } from './agent.ts';
import type { Claim } from './attribution.ts';
import { Groups } from './clues.ts';
import type { DistinctMerge } from './distinct.ts';

const name = z.string().trim().optional();
const Statement = z.object({
  predicate: z.object({ agent: z.object({ session: name, harness: name, model: name, config: name }) }),
});

interface ReceiptClaim extends Claim {
  readonly repo: string;
  readonly url: string;
  readonly isMerge: boolean;
}

export async function receiptClaims(
  receipts: AsyncIterable<EntryOf<typeof RECEIPT>>,
): Promise<(merge: DistinctMerge) => Claim[]> {
  const byHead = new Groups<ReceiptClaim>();
  for await (const { repo, number, body } of receipts) {
    const statement: unknown = JSON.parse(Buffer.from(body.envelope.payload, 'base64').toString());
    const { session, harness, model, config } = Statement.parse(statement).predicate.agent;
    if (!harness) continue;
    const claim = { agent: agentOf(harness, model, config), session: session || null, commit: body.commit };
    byHead.add(`${number} ${body.head}`, { ...claim, repo, url: body.url, isMerge: body.action === 'merged' });
  }
  return (merge) => {
    const { number, body } = merge.finding;
    // A pull request may have left the queue and been merged by someone else. The audit's finding tells which.
    return (byHead.get(`${number} ${body.head}`) ?? []).filter(
      (claim) => isOf(merge, claim) && (claim.isMerge || body.evidence === 'receipt'),
    );
  };
}

/** If either has no repository key, a shared merge commit shows that they are one merge under two names. */
function isOf({ home, finding: { body } }: DistinctMerge, { repo, url, commit }: ReceiptClaim): boolean {
  if (isRepoKey(repo) && isRepoKey(home)) return repo === home;
  if (url.toLowerCase() === body.url.toLowerCase()) return true;
  return commit !== null && commit === body.mergeCommit && new URL(url).host === new URL(body.url).host;
}
