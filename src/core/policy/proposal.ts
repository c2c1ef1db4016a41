// Pull requests that edit the policy itself: none may break it, and one may fix it.
import type { Evidence } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { failed, type Outcome, passed } from '../result.ts';
import { pathsMatching, testConditions } from './conditions.ts';
import type { Policy, Rule } from './policy.ts';
import { isPolicyOrNearMiss, isPolicyPath } from './source.ts';

export const PROPOSAL_CODES = {
  'policy-change-invalid': 'The pull request would leave a policy that cannot be used.',
  'policy-repair':
    'The pull request changes only a policy that is broken or has no rule for it, so the built-in policy judges it. The status is `passed`.',
};

/** Files that cannot be listed may include it. */
export function mayEditPolicy({ files }: Pick<Evidence, 'files'>): boolean {
  return files.observed ? pathsMatching(files.value, isPolicyOrNearMiss).length > 0 : files.kind === 'too-large';
}

function editsOnlyPolicy({ files }: Evidence): boolean {
  if (!files.observed || files.value.length === 0) return false;
  return pathsMatching(files.value, (path) => !isPolicyOrNearMiss(path)).length === 0;
}

export function proposalIsValid(evidence: Evidence): Outcome {
  return given(evidence, ['proposedPolicy'], ({ proposedPolicy }) =>
    proposedPolicy?.problems.length
      ? failed(
          'policy-change-invalid',
          `The pull request would leave the policy invalid. ${proposedPolicy.problems.join(' ')}`,
          'Fix that, and push. Try it with: headlock policy lint',
        )
      : passed('The pull request leaves the policy valid.'),
  );
}

export const REPAIR = passed(
  'The policy cannot judge this pull request, which changes only the policy. The built-in policy does, and needs a person.',
  'policy-repair',
);

/**
 * The policy that judges this pull request. A policy that is broken, or has no rule that applies, holds everything
 * except a fix of itself. The fix must pass the built-in rules and any rules that are still readable; grants and
 * `gate-editors` do not apply to it.
 */
export function policyInForce(policy: Policy, evidence: Evidence): Policy {
  const { repairRules, invalid: _, ...rest } = policy;
  if (!repairRules || !isRepair(policy, evidence)) return policy;
  const needs = { ...policy.needs, gateFiles: { ...policy.needs.gateFiles, editors: [] } };
  return { ...rest, rules: [...policy.rules, ...repairRules], needs, grants: [], faults: [], isRepair: true };
}

function isRepair({ source, faults, rules }: Policy, evidence: Evidence): boolean {
  const { change, files } = evidence;
  if (!files.observed || !editsOnlyPolicy(evidence) || change.base !== (change.defaultBranch ?? change.base))
    return false;
  const isSkipped = ({ when }: Rule): boolean =>
    when !== undefined && testConditions(when, evidence).status === 'failed';
  if (faults.length === 0 && !rules.every(isSkipped)) return false;
  if (files.value.some(({ path, status }) => isPolicyPath(path) && status !== 'deleted')) return true;
  // Deleting one of two policy files, or a misnamed one, is a fix. Deleting the only policy would drop every rule for
  // good.
  const paths = pathsMatching(files.value, () => true);
  const candidates = [source.path, ...(source.rivals ?? [])];
  return candidates.some((path) => paths.includes(path)) && !candidates.every((path) => paths.includes(path));
}
