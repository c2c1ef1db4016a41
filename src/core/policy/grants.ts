import type { Evidence } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { anyOf, failed, type Outcome, passed, retryingAt } from '../result.ts';
import { listOf } from '../text/phrases.ts';
import { type Instant, isAfter } from '../time.ts';
import { pathsMatching, testPermittingConditions } from './conditions.ts';
import type { Policy } from './policy.ts';
import type { Grant } from './schema.ts';

export const GRANT_CODES = {
  'grant-missing': 'The policy has no grant.',
  'grant-expired': 'The grant has ended.',
  'grant-policy-change': 'No grant covers a change to the policy or to the files that it reads.',
};

export interface Coverage {
  /** The live grants that cover the change, in the policy's order. */
  readonly grants: readonly Grant[];
  /** Why there is one, or why there is none. */
  readonly outcome: Outcome;
}

/** Whether the owner lets this change merge unattended. It says nothing of the verdict or the mode. */
export function coverageOf(policy: Policy, evidence: Evidence, now: Instant): Coverage {
  if (policy.grants.length === 0) {
    return {
      grants: [],
      outcome: failed('grant-missing', 'The policy grants no unattended merge.', 'Merge by hand, or add a grant.'),
    };
  }
  const exclusion = given(evidence, ['files'], ({ files }) => {
    const touched = pathsMatching(files, policy.needs.gateFiles.isPolicy(evidence.change.repo));
    return touched.length === 0
      ? passed('The policy is untouched.')
      : failed('grant-policy-change', `No grant covers a change to ${listOf(touched)}.`, 'Merge it by hand.');
  });
  if (exclusion.status !== 'passed') return { grants: [], outcome: exclusion };
  const outcomes = policy.grants.map((grant) => assessGrant(grant, evidence, now));
  // The first grant that covers a change sets its cap and method, so none may step in for one that cannot be told.
  const first = outcomes.find(({ status }) => status !== 'failed');
  if (first?.status === 'unknown') return { grants: [], outcome: first };
  return {
    grants: policy.grants.filter((_grant, index) => outcomes[index]?.status === 'passed'),
    outcome: anyOf(outcomes),
  };
}

function assessGrant({ id, when, until }: Grant, evidence: Evidence, now: Instant): Outcome {
  if (!isAfter(until, now))
    return failed('grant-expired', `The grant ${id} ended at ${until}.`, 'Renew it in the policy, or merge by hand.');
  const scope = when && testPermittingConditions(when, evidence);
  if (!scope || scope.status === 'passed')
    return retryingAt(passed(`The grant ${id} covers it until ${until}.`), until);
  const { status, code, message } = scope;
  return { status, code, message: `The grant ${id} does not cover it. ${message}`, next: 'Merge it by hand.' };
}
