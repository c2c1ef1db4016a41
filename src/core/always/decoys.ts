import { given } from '../evidence/parts.ts';
import { changedFile } from '../policy/condition-decoys.ts';
import { POLICY_PATH } from '../policy/source.ts';
import { APPROVAL_PARTS, approversOf } from '../rules/approvals/approvers.ts';
import { enough } from '../rules/approvals/index.ts';
import { type Decoy, OUTSIDER, olderHead, pageMissing, present } from '../rules/decoy.ts';
import type { Context } from '../rules/rule.ts';

export function alwaysDecoys(context: Context): Decoy[] {
  const { change, evidence, now } = context;
  const { files, reviews } = evidence;
  const objection = {
    author: OUTSIDER,
    at: now,
    body: '',
    editedAt: null,
    otherEditors: [],
    sequence: 0,
    commit: change.head,
    canWrite: true,
  };
  const approval = given(evidence, APPROVAL_PARTS, (facts) => enough(approversOf(facts, context), 1, [], context));
  return present(
    { name: 'draft', story: 'The pull request is a draft.', change: { draft: true } },
    { name: 'conflict', story: 'The pull request conflicts with its base.', facts: { mergeability: 'conflict' } },
    {
      name: 'conflict-possible',
      story: 'The forge cannot tell a conflict from an unfinished check.',
      facts: { mergeability: 'conflict-or-computing' },
    },
    { name: 'head-moved', story: 'The branch is at another commit.', facts: { branchTip: olderHead(change.head) } },
    { name: 'head-unobserved', story: "The branch's tip cannot be read.", unobserved: 'branchTip' },
    pageMissing('files'),
    reviews.observed && {
      name: 'changes-requested',
      story: 'A maintainer requested changes.',
      facts: {
        reviews: [...reviews.value, { ...objection, state: 'changes-requested' }],
      },
    },
    reviews.observed && {
      name: 'objection-dismissed-by-author',
      story: "The author dismissed a maintainer's request for changes.",
      facts: {
        reviews: [
          ...reviews.value,
          { ...objection, state: 'dismissed', dismissal: { at: now, was: 'changes-requested', by: change.author } },
        ],
      },
    },
    files.observed &&
      approval.status !== 'passed' && {
        name: 'policy-renamed-away',
        story: `The pull request renames ${POLICY_PATH} away, with no human approval.`,
        facts: { files: [...files.value, changedFile(files.value[0]?.path ?? 'decoy', POLICY_PATH)] },
      },
  );
}
