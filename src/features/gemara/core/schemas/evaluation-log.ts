import * as z from 'zod';
import type { KeyProblem } from '../../../../core/document/problems.ts';
import { quotedId } from '../read/references.ts';
import { Resource } from './entities.ts';
import { CitedEvidence, EntryMapping } from './mappings.ts';
import { Metadata } from './metadata.ts';
import { AssessmentResult, Datetime, OptionalText, someOf, Text, Texts } from './values.ts';

const AssessmentLog = z.strictObject({
  // Left out, the reference is that of the control.
  requirement: EntryMapping.partial({ 'reference-id': true }),
  plan: EntryMapping.optional(),
  description: Text,
  result: AssessmentResult,
  message: Text,
  applicability: Texts,
  steps: Texts,
  'steps-executed': z.int('Expected a whole number\nWrite how many steps ran.').optional(),
  start: Datetime,
  end: Datetime.optional(),
  recommendation: OptionalText,
  'confidence-level': z.enum(['Undetermined', 'Low', 'Medium', 'High']).optional(),
  evidence: someOf(CitedEvidence).optional(),
});

const ControlEvaluation = z.strictObject({
  name: Text,
  result: AssessmentResult,
  message: Text,
  control: EntryMapping,
  'assessment-logs': someOf(AssessmentLog),
});

export const EvaluationLog = z.strictObject({
  metadata: Metadata.extend({ type: z.literal('EvaluationLog') }),
  target: Resource,
  result: AssessmentResult,
  evaluations: someOf(ControlEvaluation),
});
export type EvaluationLog = z.infer<typeof EvaluationLog>;

/** A requirement comes from the same catalog as the control that it is assessed under. */
export function evaluationLogFindings({ evaluations }: EvaluationLog): KeyProblem[] {
  return evaluations.flatMap(({ control, 'assessment-logs': logs }, evaluationIndex) =>
    logs.flatMap(({ requirement }, index) => {
      const catalog = control['reference-id'];
      const named = requirement['reference-id'] ?? catalog;
      if (named === catalog) return [];
      return {
        path: ['evaluations', evaluationIndex, 'assessment-logs', index, 'requirement', 'reference-id'],
        message: `The requirement refers to ${quotedId(named)}, but its control refers to ${quotedId(catalog)}.`,
        suggestion: 'Use the reference-id of the control, or leave this one out.',
      };
    }),
  );
}
