import { addedParts, type FeaturePartName } from '../../features/feature.ts';
import { allOf, type Outcome, unseen } from '../result.ts';
import type { BuiltInPartName, Evidence, Facts, PartName } from './evidence.ts';

/** Each part as a sentence names it. */
const PART_TITLES: Readonly<Record<BuiltInPartName, string>> = {
  mergeability: 'whether the pull request conflicts',
  branchTip: "the branch's tip",
  history: 'when the head and the base last changed',
  files: 'the changed files',
  specialFiles: "the changed files' modes",
  commits: 'the commits',
  checks: 'the checks',
  requiredChecks: 'which checks the forge requires',
  reviews: 'the reviews',
  comments: 'the comments',
  threads: 'the review threads',
  labels: 'the labels',
  labelEvents: 'who applied the labels',
  protection: "the base branch's protection",
  codeowners: 'CODEOWNERS',
  teams: 'the teams',
  patches: 'the earlier patches',
  behind: 'how far behind its base the pull request is',
  baseChecks: "the base's checks",
  proposedPolicy: 'the policy at the head',
};

export const BUILT_IN_PART_NAMES = Object.keys(PART_TITLES) as readonly BuiltInPartName[];

/** The features' rules import this file, so it cannot wait for the list of features. */
function titleOf(name: PartName): string {
  return addedParts.get(name as FeaturePartName)?.title ?? PART_TITLES[name as BuiltInPartName];
}

/** The one way that a rule reads facts: if a part is unobserved the outcome is unknown, and `assess` never runs. */
export function given<Name extends PartName>(
  evidence: Evidence,
  names: readonly Name[],
  assess: (facts: Pick<Facts, Name>) => Outcome,
): Outcome {
  const facts: Partial<Record<PartName, unknown>> = {};
  const missing: Outcome[] = [];
  for (const name of names) {
    const part = evidence[name];
    if (part.observed) facts[name] = part.value;
    else missing.push(unseen(titleOf(name), part));
  }
  return missing.length > 0 ? allOf(missing) : assess(facts as Pick<Facts, Name>);
}
