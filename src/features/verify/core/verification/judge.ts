import { isKnownCode } from './codes.ts';
import { compareFindings } from './compare.ts';
import {
  byDimension,
  DIMENSION_TITLES,
  DIMENSIONS,
  type Dimension,
  type DimensionStatus,
  worstOf,
} from './dimensions.ts';
import { hasFailure, type VerifierOutput } from './outputs.ts';
import { isRequired, type VerifyPolicy } from './policy.ts';
import type { Reason, VerifyResult } from './result.ts';

const SEE_FOR_YOURSELF = 'Run the verifier on your own copy to see what it found, and where.';

/** What the runner saw. A side has one output for each step, or none if it did not finish. */
export interface RunObservations {
  readonly base: readonly VerifierOutput[];
  readonly head: readonly VerifierOutput[];
  /** A refused input, or a step that gave no readable answer. */
  readonly obstacle: Reason | null;
  readonly hasTrust: boolean;
  readonly hasWitness: boolean;
  readonly secret: string;
}

export type VerifyJudgement = Pick<
  VerifyResult,
  'verdict' | 'reasons' | 'dimensions' | 'invariants' | 'coverage' | 'comparison'
>;

/** The head alone is judged: a finding that the base had too still denies. */
export function judge(policy: VerifyPolicy, observed: RunObservations): VerifyJudgement {
  const { base, head, obstacle, secret } = observed;
  const shownCode = (code: string): string => (isKnownCode(code) || policy.codes.includes(code) ? code : 'other');
  const dimensions = byDimension((dimension) => {
    const { status, code } = assess(dimension, observed);
    return { status, required: isRequired(policy, dimension), code: code === null ? null : shownCode(code) };
  });
  const invariants = policy.require.invariants.map((id) => ({ id, status: invariantStatus(id, policy, head) }));
  const reasons = obstacle ? [obstacle] : denials(dimensions, invariants, head);
  return {
    verdict: reasons.length === 0 ? 'pass' : 'deny',
    reasons,
    dimensions,
    invariants,
    coverage: head.find(({ coverage }) => coverage)?.coverage ?? null,
    comparison: obstacle ? null : compareFindings(base, head, { secret, shownCode }),
  };
}

function assess(dimension: Dimension, observed: RunObservations): { status: DimensionStatus; code: string | null } {
  if (observed.head.length === 0) return { status: 'missing', code: 'not-finished' };
  const finding = observed.head.flatMap(({ findings }) => findings).find((found) => found.dimension === dimension);
  if (finding) return { status: 'fail', code: finding.code };
  const reporting = observed.head.filter(({ dimensions }) => dimensions[dimension]);
  if (reporting.length === 0) return { status: 'missing', code: 'not-reported' };

  const status = worstOf(reporting.map(({ dimensions }) => dimensions[dimension]));
  // A verifier that passes these without the caller's files took its trust from the contents.
  if (status === 'pass' || status === 'partial') {
    const needsTrust = ['identity', 'trust-freshness', 'witness'].includes(dimension);
    if (needsTrust && !observed.hasTrust) return { status: 'missing', code: 'no-trust' };
    if (dimension === 'witness' && !observed.hasWitness) return { status: 'missing', code: 'no-witness' };
  }
  const worst = reporting.find(({ dimensions }) => dimensions[dimension] === status);
  return { status, code: worst?.reasons[dimension] ?? null };
}

function invariantStatus(id: string, { steps }: VerifyPolicy, head: readonly VerifierOutput[]): DimensionStatus {
  const statusOfStep = (output: VerifierOutput): DimensionStatus =>
    hasFailure(output) ? 'fail' : worstOf(Object.values(output.dimensions));
  return worstOf(
    head.flatMap((output, index) => [
      output.invariants[id],
      steps[index]?.id === id ? statusOfStep(output) : undefined,
    ]),
  );
}

/** What is not required may be incomplete, but nothing may fail. */
function denials(
  dimensions: VerifyJudgement['dimensions'],
  invariants: VerifyJudgement['invariants'],
  head: readonly VerifierOutput[],
): Reason[] {
  const unmet = (code: string, subject: string, status: DimensionStatus): Reason =>
    status === 'fail'
      ? { code: `${code}-failed`, message: `${subject} failed.`, next: SEE_FOR_YOURSELF }
      : {
          code: `${code}-incomplete`,
          message: `${subject} is required, but its status is ${status}.`,
          next: 'Supply what it lacks, and check that a step of the policy reports it.',
        };
  const denying = DIMENSIONS.filter((dimension) => {
    const { status, required } = dimensions[dimension];
    return required ? status !== 'pass' : status === 'fail';
  });
  const reasons = [
    ...denying.map((dimension) => unmet(dimension, DIMENSION_TITLES[dimension], dimensions[dimension].status)),
    ...invariants.flatMap(({ id, status }) => (status === 'pass' ? [] : unmet('invariant', `Invariant ${id}`, status))),
  ];
  if (reasons.length === 0 && head.some(hasFailure)) return [unmet('invariant', 'An invariant', 'fail')];
  return reasons;
}
