import type { Change, Evidence } from '../evidence/evidence.ts';
import { unobservedAs } from '../evidence/part.ts';
import { given } from '../evidence/parts.ts';
import { allOf, anyOf, failed, type Outcome, passed, retryingAt, unseen } from '../result.ts';
import { listOf } from '../text/phrases.ts';
import { type Instant, isAfter } from '../time.ts';
import { pathsMatching, testPermittingConditions } from './conditions.ts';
import type { Policy } from './policy.ts';
import type { Grant } from './schema.ts';

export const GRANT_CODES = {
  'grant-missing': 'The policy has no grant.',
  'grant-expired': 'The grant has ended.',
  'grant-other-base': 'The base is not the default branch, and the grant names no `base`.',
  'grant-empty-change': 'No grant covers a pull request that changes no file.',
  'grant-policy-change': 'No grant covers a pull request that edits the policy or the files that it reads.',
};

const BY_HAND = 'Merge it by hand.';

export interface Coverage {
  /** The live grants that cover the pull request, in the policy's order. */
  readonly grants: readonly Grant[];
  /** Why there is one, or why there is none. */
  readonly outcome: Outcome;
}

/** Whether the owner lets this pull request merge unattended. It says nothing of the verdict or the mode. */
export function coverageOf(policy: Policy, evidence: Evidence, now: Instant): Coverage {
  if (policy.isRepair)
    return { grants: [], outcome: failed('grant-policy-change', 'No grant covers a fix of the policy.', BY_HAND) };
  if (policy.grants.length === 0) {
    return {
      grants: [],
      outcome: failed('grant-missing', 'The policy grants no unattended merge.', 'Merge by hand, or add a grant.'),
    };
  }
  const exclusion = given(evidence, ['files'], ({ files }) => {
    if (files.length === 0)
      return failed(
        'grant-empty-change',
        'No grant covers a pull request that changes no file.',
        'Close it, or merge it by hand.',
      );
    const touched = pathsMatching(files, policy.needs.gateFiles.isPolicy(evidence.change.repo));
    return touched.length === 0
      ? passed('The policy is untouched.')
      : failed('grant-policy-change', `No grant covers a pull request that changes ${listOf(touched)}.`, BY_HAND);
  });
  if (exclusion.status !== 'passed')
    return { grants: [], outcome: exclusion.failure === 'too-large' ? { ...exclusion, next: BY_HAND } : exclusion };
  const outcomes = policy.grants.map((grant) => assessGrant(grant, evidence, now));
  // The first grant that covers a pull request sets its cap and method, so a later grant must not replace one whose
  // coverage is unknown.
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
  const namesBase = when?.some(({ written }) => 'base' in written);
  const scope = allOf([
    ...(when ? [testPermittingConditions(when, evidence)] : []),
    ...(namesBase ? [] : [isIntoDefaultBranch(evidence.change)]),
  ]);
  if (scope.status === 'passed')
    return retryingAt(passed(`The grant ${id} covers the pull request until ${until}.`), until);
  const { status, code, message, next } = scope;
  const canBeMet = status === 'unknown' || code === 'grant-other-base';
  return {
    status,
    code,
    message: `The grant ${id} does not cover the pull request. ${message}`,
    next: canBeMet ? next : BY_HAND,
  };
}

/** Another base may be a pull request's branch, where the merge would ride on that one's approval or be lost. */
function isIntoDefaultBranch({ base, defaultBranch }: Change): Outcome {
  if (defaultBranch === undefined)
    return unseen('the default branch', unobservedAs('not-collected', 'the evidence does not name it'));
  return base === defaultBranch
    ? passed(`The base is ${base}.`)
    : failed(
        'grant-other-base',
        `The base is ${base}, and a grant with no "base" covers only ${defaultBranch}.`,
        `Change the base to ${defaultBranch}, merge it by hand, or name the branch under "base" in the grant.`,
      );
}
