// A decision as Gemara sees it: one assessment for each requirement that a result speaks to.
import { ALWAYS } from '../../../core/always/index.ts';
import type { Decision } from '../../../core/decide.ts';
import { type Policy, unansweredRequirement } from '../../../core/policy/policy.ts';
import type { Outcome, Result, Status } from '../../../core/result.ts';
import { ALWAYS_REQUIREMENT, EVERY_CHANGE } from '../core/carried.ts';
import type { PinnedArtifacts } from './pinned-artifacts.ts';
import { indexRequirements } from '../core/read/requirement.ts';
import type { EntryMapping } from '../core/schemas/mappings.ts';
import type { AssessmentResult } from '../core/schemas/values.ts';

/** The reference to the native policy, for a rule or requirement that is in no catalog. */
export const OWN_POLICY = 'headlock-policy';

export interface RequirementAssessment {
  readonly outcome: Result;
  readonly result: AssessmentResult;
  readonly name: string;
  readonly control: EntryMapping;
  readonly requirement: EntryMapping;
  readonly plan?: EntryMapping;
  readonly text: string;
  readonly applicability: readonly string[];
}

// Gemara's tools pass over "Not Run" when they add results up, which would turn a wait into a pass.
const RESULT_OF: Readonly<Record<Status, AssessmentResult>> = {
  passed: 'Passed',
  failed: 'Failed',
  pending: 'Needs Review',
  unknown: 'Unknown',
  skipped: 'Not Applicable',
};
const WORST_FIRST: readonly AssessmentResult[] = ['Failed', 'Unknown', 'Needs Review', 'Passed', 'Not Applicable'];

export function worstOf(assessments: readonly RequirementAssessment[]): AssessmentResult {
  return WORST_FIRST.find((worst) => assessments.some(({ result }) => result === worst)) ?? 'Unknown';
}

/** A waived rule lets the pull request through, but its requirement was not met. */
function resultOf({ status, code }: Outcome): AssessmentResult {
  return code === 'waived' ? 'Needs Review' : RESULT_OF[status];
}

export function assessmentsOf(
  { results }: Decision,
  { requires }: Policy,
  pinned: PinnedArtifacts,
): RequirementAssessment[] {
  const requirements = indexRequirements(pinned.catalogs);
  const plans = new Map(
    pinned.policies.flatMap(({ metadata, adherence }) =>
      (adherence['assessment-plans'] ?? []).map(
        (plan) => [plan['requirement-id'], entry(metadata.id, plan.id)] as const,
      ),
    ),
  );
  const assess = (outcome: Result, id: string, isRequirement: boolean): RequirementAssessment => {
    const [found] = (isRequirement && requirements.get(id)) || [];
    const reference = found?.catalog.metadata.id ?? OWN_POLICY;
    return {
      outcome,
      result: resultOf(outcome),
      name: found?.control.title.trim() ?? id,
      control: entry(reference, found?.control.id ?? id),
      requirement: entry(reference, id),
      ...(found && { plan: plans.get(id) }),
      text:
        found?.requirement.text.trim() ?? `The ${isRequirement ? 'requirement' : 'rule'} ${id} of the merge policy.`,
      applicability: found?.requirement.applicability ?? [EVERY_CHANGE],
    };
  };
  const answered = new Set(results.flatMap(({ satisfies = [] }) => satisfies));
  return [
    ...requires
      .filter((id) => !answered.has(id))
      .map((id) => assess({ id: 'policy', ...unansweredRequirement(id) }, id, true)),
    ...results
      .filter(({ code }) => code !== 'requirement-unanswered')
      .flatMap((result) => {
        const ids = result.id.startsWith(ALWAYS) ? [ALWAYS_REQUIREMENT] : (result.satisfies ?? []);
        return ids.length > 0 ? ids.map((id) => assess(result, id, true)) : assess(result, result.id, false);
      }),
  ];
}

export function entry(reference: string, id: string): EntryMapping {
  return { 'reference-id': reference, 'entry-id': id };
}
