import type { Decision } from '../../../core/decide.ts';
import type { Policy } from '../../../core/policy/policy.ts';
import type { Outcome } from '../../../core/result.ts';
import { assessmentsOf, entry, OWN_POLICY } from './assessments.ts';
import { GATE_METHOD } from '../core/carried.ts';
import { logHeader } from './evaluation.ts';
import { pinnedArtifacts } from './pinned-artifacts.ts';
import type { EnforcementLog } from '../core/schemas/enforcement-log.ts';

/** What the writer did with a decision. */
export interface Enforcement {
  readonly action: 'merged' | 'queued' | 'dequeued' | 'shadow' | 'none';
  readonly outcome: Outcome;
  readonly decision: Decision;
  readonly grant?: string;
}

/** After these, the pull request may be on a branch, or on its way there, whatever the decision was. */
const UNSETTLED = [
  'merge-in-progress',
  'merge-unclear',
  'merge-on-base',
  'merged-by-other',
  'merged-elsewhere',
  'dequeue-failed',
];

export function enforcementLog(enforcement: Enforcement, policy: Policy): EnforcementLog {
  const { action, outcome, decision, grant } = enforcement;
  const pinned = pinnedArtifacts(policy);
  const { metadata: evaluation, target } = logHeader(decision, pinned);
  // Gemara lets only passes justify a Clear log, and a rule that did not apply justifies nothing.
  const assessments = assessmentsOf(decision, policy, pinned).filter(({ result }) => result !== 'Not Applicable');
  const waivers = decision.results.filter(({ code }) => code === 'waived');
  const disposition = dispositionOf(
    enforcement,
    assessments.every(({ result }) => result === 'Passed'),
  );
  return {
    metadata: {
      ...evaluation,
      id: evaluation.id.replace('/evaluation/', '/enforcement/'),
      type: 'EnforcementLog',
      'mapping-references': [
        ...evaluation['mapping-references'],
        { id: evaluation.id, title: 'The evaluation that was acted on', version: decision.head },
      ],
    },
    target,
    disposition,
    actions: [
      {
        disposition,
        method: entry(OWN_POLICY, GATE_METHOD),
        message: outcome.message,
        start: decision.decidedAt,
        steps: [`verdict: ${decision.verdict}`, ...(grant ? [`grant: ${grant}`] : []), `${action}: ${outcome.code}`],
        justification: {
          assessments: assessments.map(({ result, requirement, plan, control }) => ({
            result,
            requirement,
            ...(plan && { plan }),
            log: entry(evaluation.id, control['entry-id']),
          })),
          ...(waivers.length > 0 && {
            exceptions: waivers.map(({ message }) => ({ 'reference-id': OWN_POLICY, remarks: message })),
          }),
        },
      },
    ],
  };
}

function dispositionOf({ action, outcome, decision }: Enforcement, isClean: boolean): EnforcementLog['disposition'] {
  if (UNSETTLED.includes(outcome.code)) return 'Undetermined';
  if (action === 'none' || action === 'dequeued')
    return decision.change.state === 'merged' ? 'Undetermined' : 'Enforced';
  return isClean ? 'Clear' : 'Tolerated';
}
