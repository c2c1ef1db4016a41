import { mapPart, NOT_COLLECTED } from '../../../../core/evidence/part.ts';
import type { Occurrences } from '../evidence.ts';
import { unknown, unseen } from '../../../../core/result.ts';
import { listOf, shortSha } from '../../../../core/text/phrases.ts';
import { defineRule } from '../../../../core/rules/rule.ts';
import { keyOf, TransitionOptions } from './options.ts';
import { assessMeasurement } from './outcome.ts';

export const transition = defineRule({
  kind: 'transition',
  summary:
    'From the merge base to the head, the count of each `add` text rises and each `remove` text is gone, in live code: comments and strings do not count. The files are parsed, and never run.',
  options: TransitionOptions,
  codes: {
    'transition-not-added': 'The count of a required text did not rise.',
    'transition-not-removed': 'A text that must go is still in live code.',
    'transition-nothing-to-remove': 'A text that must go was not in the live code of the merge base.',
    'transition-out-of-scope': 'A changed path is not allowed by the work unit.',
    'transition-other-source': 'The files in scope are no longer those that the plan was written for.',
  },
  needs: ['transitions'],
  onCombinedCommit: () => null,
  demands: (options) => ({ files: [options.plan, options['work-unit']].flatMap((path) => path ?? []) }),
  assess(options, { transitions }) {
    const key = keyOf(options);
    const comparison = transitions.find((each) => each.transition === key)?.comparison ?? NOT_COLLECTED;
    if (!comparison.observed) return unseen("the files' contents", comparison);
    const { plan, mergeBase } = comparison.value;
    if (plan && plan.drifted.length > 0)
      return unknown(
        'transition-other-source',
        `The plan is for ${shortSha(plan.revision)}, and the merge base ${shortSha(mergeBase)} differs from that in ${listOf(plan.drifted)}.`,
        "Calibrate the plan on a newer revision, and update its binding; or start the pull request from the plan's revision.",
      );
    return assessMeasurement(comparison.value);
  },
  decoys(_options, { transitions }) {
    const undone = (list: readonly Occurrences[]): Occurrences[] =>
      list.map((each) => ({ ...each, after: each.before }));
    const inert = transitions.map((each) => ({
      ...each,
      comparison: mapPart(each.comparison, (value) => ({
        ...value,
        add: undone(value.add),
        remove: undone(value.remove),
      })),
    }));
    return [{ name: 'transition-inert', story: 'The live code is as it was.', facts: { transitions: inert } }];
  },
});
