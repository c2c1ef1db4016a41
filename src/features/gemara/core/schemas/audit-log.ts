import * as z from 'zod';
import type { KeyProblem } from '../../../../core/document/problems.ts';
import { declaredIn, repeatedIds } from '../read/references.ts';
import { Raci, Resource } from './entities.ts';
import { ArtifactMapping, CitedEvidence, MultiEntryMapping } from './mappings.ts';
import { Metadata } from './metadata.ts';
import { OptionalText, someOf, Text } from './values.ts';

const Recommendation = z.strictObject({ id: OptionalText, text: Text, required: z.boolean().default(false) });

const AuditResult = z.strictObject({
  id: Text,
  title: Text,
  type: z.enum(['Gap', 'Finding', 'Observation', 'Strength']),
  description: Text,
  'criteria-reference': MultiEntryMapping,
  evidence: someOf(CitedEvidence).optional(),
  recommendations: someOf(Recommendation).optional(),
});

export const AuditLog = z.strictObject({
  metadata: Metadata.extend({ type: z.literal('AuditLog') }),
  target: Resource,
  owner: Raci.optional(),
  summary: Text,
  criteria: someOf(ArtifactMapping),
  results: someOf(AuditResult),
});
export type AuditLog = z.infer<typeof AuditLog>;

export function auditLogFindings({ criteria, results }: AuditLog): KeyProblem[] {
  const ids = criteria.map((criterion) => criterion['reference-id']);
  const check = declaredIn('criteria', ids);
  return [
    ...repeatedIds(results, ['results']),
    ...results.flatMap(({ 'criteria-reference': reference }, index) =>
      check(reference['reference-id'], ['results', index, 'criteria-reference', 'reference-id']),
    ),
  ];
}
