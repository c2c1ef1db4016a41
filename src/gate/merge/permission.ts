// A verdict is an assessment. This is what turns it into permission to merge.
import type { Decision } from '../../core/decide.ts';
import { coverageOf } from '../../core/policy/grants.ts';
import type { Grant } from '../../core/policy/schema.ts';
import { failed, type Outcome, retryingAt, unknown } from '../../core/result.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { clocksAt } from '../../forges/http/clock.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import { canonicalDigest } from '../../store/signing/canonical.ts';
import { skewAt } from '../check/clocks.ts';
import type { Judgement } from '../check/judgement.ts';
import { filingRepo } from './attempts.ts';
import { type Act, nothing } from './merger.ts';
import { SHADOW } from './records.ts';

export interface Permission {
  /** The live grants that cover an allowed pull request. Empty if it may not merge in any mode. */
  readonly grants: readonly Grant[];
  readonly outcome: Outcome;
}

export const IN_SHADOW = failed(
  'shadow-mode',
  'The policy is in shadow mode.',
  'To let grants act, set "mode: enforce".',
);

export function permissionOf({ decision, policy, evidence }: Judgement, now: Instant): Permission {
  return decision.verdict === 'allow' ? coverageOf(policy, evidence, now) : { grants: [], outcome: leadOf(decision) };
}

/** For a judgement that was just made. A grant has ended once either clock says so. */
export function permissionNow(judgement: Judgement): Permission {
  const {
    policy,
    decision: { change },
  } = judgement;
  const mayWrite = policy.mode === 'enforce' && policy.grants.length > 0 && change.state === 'open';
  const skew = mayWrite && skewAt(change.url);
  return skew ? { grants: [], outcome: skew } : permissionOf(judgement, instantOf(clocksAt(change.url).later));
}

function leadOf({ results: [lead], retryAt }: Decision): Outcome {
  if (!lead) return unknown('no-rule-applies', 'Nothing was assessed.', 'Add a rule.');
  const { status, code, message, next } = lead;
  return retryingAt({ status, code, message, next }, retryAt);
}

/** The grants under which the writer may act now. */
export function grantsInForce(judgement: Judgement): readonly Grant[] {
  return judgement.policy.mode === 'enforce' ? permissionNow(judgement).grants : [];
}

/** For a pull request with no grant in force: says why, and in shadow mode records what `mode: enforce` would have done. */
export async function leaveUnmerged(ledger: Entries, judgement: Judgement): Promise<Act> {
  const { mode, rules } = judgement.policy;
  const permission = permissionNow(judgement);
  // A policy that could not be read has no mode of its own.
  return mode === 'shadow' && rules.length > 0
    ? actInShadow(ledger, judgement, permission)
    : nothing(permission.outcome);
}

async function actInShadow(ledger: Entries, { decision }: Judgement, permission: Permission): Promise<Act> {
  const { change, head, verdict, policy } = decision;
  const { outcome } = permission;
  if (change.state !== 'open') return nothing(outcome);
  const [grant] = permission.grants;
  const would = grant ? 'merge' : outcome.status === 'pending' ? 'wait' : 'hold';
  const facts = { url: change.url, head, would, verdict, code: outcome.code, grant: grant?.id ?? null } as const;
  await ledger.append(SHADOW, {
    repo: await filingRepo(ledger, change),
    number: change.number,
    key: canonicalDigest({ ...facts, base: change.base, policy: policy.sha256 }),
    body: { ...facts, message: outcome.message, policy: { commit: policy.commit, sha256: policy.sha256 } },
  });
  if (!grant)
    return { action: 'shadow', outcome: { ...outcome, message: `The writer would ${would}. ${outcome.message}` } };
  const message = `The writer would merge ${shortSha(head)} into ${change.base} under the grant ${grant.id}. ${IN_SHADOW.message}`;
  return { action: 'shadow', grant: grant.id, outcome: { ...IN_SHADOW, message } };
}
