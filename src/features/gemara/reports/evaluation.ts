import type { Decision } from '../../../core/decide.ts';
import { nameOf } from '../../../core/policy/base-policies.ts';
import type { Policy } from '../../../core/policy/policy.ts';
import { type RequirementAssessment, assessmentsOf, OWN_POLICY, worstOf } from './assessments.ts';
import { GEMARA_VERSION, HEADLOCK } from '../core/carried.ts';
import { type PinnedArtifacts, pinnedArtifacts } from './pinned-artifacts.ts';
import type { EvaluationLog } from '../core/schemas/evaluation-log.ts';

type References = NonNullable<EvaluationLog['metadata']['mapping-references']>;
type Header = Pick<EvaluationLog, 'metadata' | 'target'> & { metadata: { 'mapping-references': References } };
type Evaluation = EvaluationLog['evaluations'][number];

export function evaluationLog(decision: Decision, policy: Policy): EvaluationLog {
  const pinned = pinnedArtifacts(policy);
  const assessments = assessmentsOf(decision, policy, pinned);
  return {
    ...logHeader(decision, pinned),
    result: worstOf(assessments),
    evaluations: byControl(assessments).map((group) => evaluationOf(group, decision.decidedAt)),
  };
}

export function logHeader(decision: Decision, pinned: PinnedArtifacts): Header {
  const { change, head, verdict, decidedAt } = decision;
  return {
    metadata: {
      id: `${change.repo}#${change.number}@${head}/evaluation/${decidedAt}`,
      type: 'EvaluationLog',
      'gemara-version': GEMARA_VERSION,
      date: decidedAt,
      description: `Headlock's verdict on this pull request, at this head, is ${verdict}.`,
      author: HEADLOCK,
      'mapping-references': referencesOf(decision, pinned),
    },
    target: {
      id: `${change.repo}#${change.number}`,
      name: change.title,
      type: 'Software',
      version: head,
      uri: change.url,
    },
  };
}

/** Every layer by commit and digest, then the Gemara artifacts among them by their own ids. */
function referencesOf({ policy }: Decision, { policies, catalogs }: PinnedArtifacts): References {
  const references = [
    {
      id: OWN_POLICY,
      title: policy.origin === 'built-in' ? 'The built-in policy' : policy.path,
      version: policy.commit ?? 'uncommitted',
      description: policy.sha256 ? `sha256:${policy.sha256}` : 'The policy could not be read.',
    },
    ...policy.floors.map((pin) => ({
      id: `${nameOf(pin)}@${pin.commit}`,
      title: nameOf(pin),
      version: pin.commit,
      description: `sha256:${pin.sha256}`,
    })),
    ...[...policies, ...catalogs].flatMap(
      ({ title, metadata: { id, version = 'unversioned', 'mapping-references': sources = [] } }) => [
        { id, title, version },
        ...sources.filter(({ url }) => url),
      ],
    ),
  ];
  return references.filter(({ id }, index) => references.findIndex((other) => other.id === id) === index);
}

function byControl(
  assessments: readonly RequirementAssessment[],
): [RequirementAssessment, ...RequirementAssessment[]][] {
  const groups = new Map<string, [RequirementAssessment, ...RequirementAssessment[]]>();
  for (const assessment of assessments) {
    const key = JSON.stringify(assessment.control);
    const group = groups.get(key);
    if (group) group.push(assessment);
    else groups.set(key, [assessment]);
  }
  return [...groups.values()];
}

function evaluationOf(group: readonly [RequirementAssessment, ...RequirementAssessment[]], start: string): Evaluation {
  const result = worstOf(group);
  const { name, control, outcome } = group.find((each) => each.result === result) ?? group[0];
  return {
    name,
    result,
    message: outcome.message,
    control,
    'assessment-logs': group.map((each) => logOf(each, start)),
  };
}

function logOf(
  { outcome, result, requirement, plan, text, applicability }: RequirementAssessment,
  start: string,
): Evaluation['assessment-logs'][number] {
  return {
    requirement,
    ...(plan && { plan }),
    description: text,
    result,
    message: outcome.message,
    applicability: [...applicability],
    steps: [`${outcome.floor ? `${outcome.floor}: ` : ''}${outcome.id}: ${outcome.code}`],
    start,
    ...(outcome.next && { recommendation: outcome.next }),
  };
}
