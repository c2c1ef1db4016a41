// Checks what a receipt states against the evidence inside it.
import { isDeepStrictEqual } from 'node:util';
import { isAfter } from '../../core/time.ts';
import { commitSubjects, type Subject } from '../../store/signing/statement.ts';
import type { Judgement } from '../check/judgement.ts';
import { permissionOf } from '../merge/permission.ts';
import type { RecordedOutcome, Receipt } from './predicate.ts';

type Claims = Record<string, readonly [stated: unknown, found: unknown]>;

function firstFalse(claims: Claims): string | undefined {
  return Object.entries(claims).find(([, [stated, found]]) => !isDeepStrictEqual(stated, found))?.[0];
}

/** Where a receipt contradicts itself, whichever rules decided it. Null if it does not. */
export function contradictionIn(receipt: Receipt, subject: readonly Subject[], { policy }: Judgement): string | null {
  const { change, readAt } = receipt.saved.evidence;
  const { verdict, decidedAt, results } = receipt.decision;
  const statuses = new Set(results.map(({ status }) => status).filter((status) => status !== 'skipped'));
  const claim = firstFalse({
    head: [receipt.head, change.head],
    subject: [subject, commitSubjects(change.url, change.head)],
    base: [receipt.base.branch, change.base],
    policy: [receipt.policy, { commit: policy.identity.commit, sha256: policy.identity.sha256 }],
    'time of decision': [decidedAt, readAt],
  });
  if (claim) return `its ${claim} differs from its evidence`;
  if (verdict !== 'allow' || !isDeepStrictEqual([...statuses], ['passed'])) return 'its own results allow no merge';
  if (!isAfter(receipt.grant.until, receipt.authorisedAt)) return `its grant had ended at ${receipt.grant.until}`;
  // Today's rules may refuse a policy that was valid then.
  if (policy.invalid) return null;
  if (policy.mode !== 'enforce') return 'its policy is in shadow mode';
  return policy.grants.some(({ id }) => id === receipt.grant.id) ? null : 'its policy has no such grant';
}

/** Messages are left out: a later release may word the same finding better. */
function gistOf({ status, code, children = [] }: RecordedOutcome): unknown {
  return [status, code, children.map(gistOf)];
}

export function gistsOf(results: Receipt['decision']['results']): Record<string, unknown> {
  return Object.fromEntries(results.map((result) => [result.id, gistOf(result)]));
}

/** Where deciding again differs from the receipt. Null if it does not. */
export function differenceOnReplay(receipt: Receipt, judgement: Judgement): string | null {
  const { verdict, results, retryAt } = judgement.decision;
  const [grant] = permissionOf(judgement, receipt.authorisedAt).grants;
  const claim = firstFalse({
    verdict: [receipt.decision.verdict, verdict],
    'result for some rule': [gistsOf(receipt.decision.results), gistsOf(results)],
    grant: [receipt.grant, grant && { id: grant.id, method: grant.method, until: grant.until }],
  });
  if (claim) return `deciding again gives a different ${claim} from the one that Headlock ${receipt.headlock} recorded`;
  return retryAt && !isAfter(retryAt, receipt.authorisedAt) ? `its decision had run out at ${retryAt}` : null;
}
