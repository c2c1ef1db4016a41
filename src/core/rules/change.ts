import { conditionDecoys } from '../policy/condition-decoys.ts';
import { CONDITION_CODES, Conditions, permittingDemands, testPermittingConditions } from '../policy/conditions.ts';
import { defineRule } from './rule.ts';

export const change = defineRule({
  kind: 'change',
  summary:
    'The pull request meets every condition given. Unlike `when`, a false condition fails, so it never grants anything.',
  options: Conditions,
  codes: CONDITION_CODES,
  needs: [],
  onCombinedCommit: () => ({ requiresChecks: false, coversCombinedDiff: true }),
  demands: permittingDemands,
  assess: (conditions, _facts, { evidence }) => testPermittingConditions(conditions, evidence),
  decoys: (conditions, _facts, { evidence }) => conditionDecoys(conditions, evidence),
});
