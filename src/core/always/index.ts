// The built-in checks, which no policy can switch off.
import type { PartName } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { failed, type Outcome, passed, pending, type Result, skipped, unknown } from '../result.ts';
import { APPROVAL_PARTS } from '../rules/approvals/approvers.ts';
import type { Context } from '../rules/rule.ts';
import { shortSha } from '../text/phrases.ts';
import { GATE_CHANGE_CODES, gateChangeIsApproved } from './gate-change.ts';
import type { GateFiles } from './gate-files.ts';
import { hasNoObjection, OBJECTION_CODES } from './objections.ts';

/** No rule's id can start like this. */
export const ALWAYS = 'always:';

export const ALWAYS_NEEDED: readonly PartName[] = ['mergeability', 'branchTip', 'files', ...APPROVAL_PARTS];

export const ALWAYS_CODES = {
  'change-not-open': 'The pull request is closed or merged.',
  'change-draft': 'The pull request is a draft.',
  'head-moved': 'The branch has moved past the head that the pull request reports, so the evidence is out of date.',
  'merge-conflict': 'The pull request conflicts with its base.',
  'mergeability-pending':
    'The forge has not yet worked out whether the pull request conflicts, or reports that and a conflict alike.',
  ...OBJECTION_CODES,
  ...GATE_CHANGE_CODES,
};

export function alwaysInForce(gateFiles: GateFiles, context: Context): Result[] {
  return [
    { id: `${ALWAYS}open`, ...isOpen(context) },
    { id: `${ALWAYS}head`, ...headIsTip(context) },
    { id: `${ALWAYS}conflicts`, ...hasNoConflict(context) },
    { id: `${ALWAYS}objections`, ...hasNoObjection(context) },
    { id: `${ALWAYS}gate-files`, ...gateChangeIsApproved(gateFiles, context) },
  ];
}

function isOpen({ change }: Context): Outcome {
  if (change.state === 'merged')
    return failed(
      'change-not-open',
      'The pull request is already merged.',
      'To judge a past merge, run: headlock audit',
    );
  if (change.state === 'closed') return failed('change-not-open', 'The pull request is closed.', 'Reopen it.');
  return change.draft
    ? failed('change-draft', 'The pull request is a draft.', 'Mark it ready for review.')
    : passed('The pull request is open and not a draft.');
}

function headIsTip({ change, evidence }: Context): Outcome {
  return given(evidence, ['branchTip'], ({ branchTip }) =>
    branchTip === null || branchTip === change.head || change.state !== 'open'
      ? passed('The branch has not moved past the head.')
      : unknown(
          'head-moved',
          `The branch is at ${shortSha(branchTip)}, but the forge still reports ${shortSha(change.head)}.`,
          'Check again in a moment.',
        ),
  );
}

function hasNoConflict({ change, evidence }: Context): Outcome {
  return given(evidence, ['mergeability'], ({ mergeability }) => {
    const { base } = change;
    if (mergeability === 'clean') return passed('The pull request has no conflict.');
    if (mergeability === 'conflict')
      return failed(
        'merge-conflict',
        `The pull request conflicts with ${base}.`,
        `Merge ${base} into it, or rebase it.`,
      );
    // A forge may never check a draft or a closed pull request for conflicts, and `always:open` already holds those.
    if (change.draft || change.state !== 'open')
      return skipped('Conflicts are checked once the pull request is open and not a draft.');
    return mergeability === 'computing'
      ? pending(
          'mergeability-pending',
          'The forge has not worked out whether the pull request conflicts.',
          'Check again in a moment.',
        )
      : pending(
          'mergeability-pending',
          `The forge is still checking the pull request, or found a conflict with ${base}: it reports both alike.`,
          `Check again in a moment. If its page shows a conflict, merge ${base} into it, or rebase it.`,
        );
  });
}
