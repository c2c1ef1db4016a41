// The agent that each receipt names. The ledger's chain vouches for the entry, so no signature is checked here.
import * as z from 'zod';
import { agentOf } from '../../../core/agents/agent.ts';
import type { Claim } from '../../../core/agents/attribution.ts';
import type { MergeFinding } from '../../../core/audit/finding.ts';
import { type Instant, instantOf } from '../../../core/time.ts';
import type { Entries } from '../../../store/ledger/ledger.ts';
import { RECEIPT } from '../../../gate/merge/records.ts';
import { Groups } from './clues.ts';

/** A receipt for a merge queue is older than its merge. */
const LONGEST_QUEUE_MS = 7 * 86_400_000;

const name = z.string().trim().optional();
const Statement = z.object({
  predicate: z.object({ agent: z.object({ session: name, harness: name, model: name, config: name }) }),
});

export async function receiptClaims(ledger: Entries, from?: Instant): Promise<(merge: MergeFinding) => Claim[]> {
  const since = from && instantOf(Math.max(Date.parse(from) - LONGEST_QUEUE_MS, 0));
  const claims = new Groups<Claim & { readonly isMerge: boolean }>();
  for await (const { body } of ledger.entries(RECEIPT, { since })) {
    const statement: unknown = JSON.parse(Buffer.from(body.envelope.payload, 'base64').toString());
    const { session, harness, model, config } = Statement.parse(statement).predicate.agent;
    if (!harness) continue;
    const claim = { agent: agentOf(harness, model, config), session: session || null, commit: body.commit };
    claims.add(`${body.url.toLowerCase()} ${body.head}`, { ...claim, isMerge: body.action === 'merged' });
  }
  // A change may have left the queue and been merged by someone else. The audit knows.
  return ({ url, head, evidence }) =>
    (claims.get(`${url.toLowerCase()} ${head}`) ?? []).filter(({ isMerge }) => isMerge || evidence === 'receipt');
}
