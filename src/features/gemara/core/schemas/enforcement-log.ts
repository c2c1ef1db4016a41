import * as z from 'zod';
import type { KeyProblem } from '../../../../core/document/problems.ts';
import { Resource } from './entities.ts';
import { ArtifactMapping, EntryMapping } from './mappings.ts';
import { Metadata } from './metadata.ts';
import { AssessmentResult, Datetime, OptionalText, someOf, Texts } from './values.ts';

const Disposition = z.enum(['Undetermined', 'Enforced', 'Tolerated', 'Clear']);

const Assessment = z.strictObject({
  // In a Clear log CUE would supply a missing result as Passed. Headlock never assumes a pass.
  result: AssessmentResult,
  requirement: EntryMapping.optional(),
  plan: EntryMapping.optional(),
  log: EntryMapping,
});

const Action = z.strictObject({
  disposition: Disposition,
  method: EntryMapping,
  message: OptionalText,
  start: Datetime,
  end: Datetime.optional(),
  steps: Texts,
  justification: z.strictObject({ assessments: someOf(Assessment), exceptions: someOf(ArtifactMapping).optional() }),
});

export const EnforcementLog = z.strictObject({
  metadata: Metadata.extend({ type: z.literal('EnforcementLog') }),
  target: Resource,
  disposition: Disposition,
  actions: someOf(Action),
});
export type EnforcementLog = z.infer<typeof EnforcementLog>;

/** A Clear log rests on passes alone. Gemara ties this to the log's disposition, not to each action's. */
export function enforcementLogFindings({ disposition, actions }: EnforcementLog): KeyProblem[] {
  if (disposition !== 'Clear') return [];
  return actions.flatMap(({ justification }, actionIndex) =>
    justification.assessments.flatMap(({ result }, index) => {
      if (result === 'Passed') return [];
      return {
        path: ['actions', actionIndex, 'justification', 'assessments', index, 'result'],
        message: `The log's disposition is Clear, but this assessment's result is ${result}.`,
        suggestion: 'Use Clear only when every result is Passed; otherwise use Enforced, Tolerated or Undetermined.',
      };
    }),
  );
}
