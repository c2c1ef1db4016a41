// The conditions that no policy can switch off.
import { standingVerdicts } from '../evidence/currency.ts';
import type { PartName } from '../evidence/evidence.ts';
import { given } from '../evidence/parts.ts';
import { failed, type Outcome, passed, pending, type Result, unknown } from '../result.ts';
import { APPROVAL_PARTS } from '../rules/approvals/approvers.ts';
import type { Context } from '../rules/rule.ts';
import { listOf, shortSha } from '../text/phrases.ts';
import { GATE_CHANGE_CODES, gateChangeIsApproved } from './gate-change.ts';
import type { GateFiles } from './gate-files.ts';

/** No rule's id can start like this. */
export const ALWAYS = 'always:';

export const ALWAYS_NEEDED: readonly PartName[] = ['mergeability', 'branchTip', 'files', ...APPROVAL_PARTS];

export const ALWAYS_CODES = {
  'change-not-open': 'The change is closed or merged.',
  'change-draft': 'The change is a draft.',
  'head-moved': 'The branch is at another commit than the change reports, so the evidence is of an older head.',
  'merge-conflict': 'The change conflicts with its base.',
  'mergeability-pending': 'The forge has not yet worked out whether the change conflicts.',
  'changes-requested': 'Someone with write access has a standing request for changes.',
  'objector-unconfirmed': 'The forge would not say whether someone who requested changes can write.',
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
    return failed('change-not-open', 'The change is already merged.', 'To judge a past merge, run: headlock audit');
  if (change.state === 'closed') return failed('change-not-open', 'The change is closed.', 'Reopen it.');
  return change.draft
    ? failed('change-draft', 'The change is a draft.', 'Mark it ready for review.')
    : passed('The change is open and no draft.');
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
    if (mergeability === 'clean') return passed('The change has no conflict.');
    if (mergeability === 'computing')
      return pending(
        'mergeability-pending',
        'The forge has not worked out whether the change conflicts.',
        'Check again in a moment.',
      );
    const doubt = change.forge === 'gitea' ? ', or Gitea is slow to check: it reports both alike' : '';
    return failed(
      'merge-conflict',
      `The change conflicts with ${change.base}${doubt}.`,
      `Merge ${change.base} into it, or rebase it.`,
    );
  });
}

function hasNoObjection({ evidence }: Context): Outcome {
  return given(evidence, ['reviews'], ({ reviews }) => {
    const objections = standingVerdicts(reviews).filter(
      (review) => review.state === 'changes-requested' && review.canWrite !== false,
    );
    if (objections.length === 0) return passed('Nobody with write access has requested changes.');
    const who = listOf(objections.map(({ author }) => author.login));
    const next = 'Address the review and ask for a new one, or have it dismissed.';
    return objections.some((review) => review.canWrite)
      ? failed('changes-requested', `${who} requested changes.`, next)
      : unknown(
          'objector-unconfirmed',
          `${who} requested changes, and the forge did not say whether they can write.`,
          next,
        );
  });
}
