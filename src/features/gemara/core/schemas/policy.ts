import * as z from 'zod';
import { Actor, Raci } from './entities.ts';
import { ArtifactMapping, EntryMapping } from './mappings.ts';
import { Metadata } from './metadata.ts';
import { Datetime, OptionalText, someOf, Text, Texts } from './values.ts';

const Dimensions = z.strictObject({
  technologies: Texts.optional(),
  geopolitical: Texts.optional(),
  sensitivity: Texts.optional(),
  users: Texts.optional(),
  groups: Texts.optional(),
});

const Scope = z.strictObject({ in: Dimensions.prefault({}), out: Dimensions.optional() });

const GuidanceImport = z.strictObject({
  'reference-id': Text,
  exclusions: Texts.optional(),
  constraints: someOf(z.strictObject({ id: Text, 'target-id': Text, text: Text })).optional(),
});

const RequirementModification = z.strictObject({
  id: Text,
  'target-id': Text,
  'modification-type': z.enum(['Add', 'Modify', 'Remove', 'Replace', 'Override']),
  'modification-rationale': Text,
  text: OptionalText,
  applicability: Texts.optional(),
  recommendation: OptionalText,
});

const CatalogImport = GuidanceImport.extend({
  'assessment-requirement-modifications': someOf(RequirementModification).optional(),
});

const Imports = z.strictObject({
  policies: someOf(ArtifactMapping).optional(),
  catalogs: someOf(CatalogImport).optional(),
  guidance: someOf(GuidanceImport).optional(),
});

const Timeline = z.strictObject({ start: Datetime, end: Datetime.optional(), notes: Text });

const ImplementationPlan = z.strictObject({
  'notification-process': OptionalText,
  'evaluation-timeline': Timeline,
  'enforcement-timeline': Timeline,
});

const MitigatedRisk = z.strictObject({ id: Text, risk: EntryMapping });

const AcceptedRisk = MitigatedRisk.extend({
  'target-id': OptionalText,
  scope: Scope.optional(),
  justification: OptionalText,
});

const Risks = z.strictObject({
  mitigated: someOf(MitigatedRisk).optional(),
  accepted: someOf(AcceptedRisk).optional(),
});

const method = {
  id: Text,
  mode: z.enum(['Manual', 'Automated']),
  required: z.boolean().default(false),
  description: OptionalText,
  executor: Actor.optional(),
};
const EvaluationMethods = someOf(z.strictObject({ ...method, type: z.enum(['Intent', 'Behavioral']) }));
const EnforcementMethods = someOf(z.strictObject({ ...method, type: z.enum(['Gate', 'Remediation']) }));

const Parameter = z.strictObject({ id: Text, label: Text, description: Text, 'accepted-values': Texts.optional() });

const AssessmentPlan = z.strictObject({
  id: Text,
  'requirement-id': Text,
  frequency: Text,
  'evaluation-methods': EvaluationMethods,
  'evidence-requirements': OptionalText,
  parameters: someOf(Parameter).optional(),
});

const Adherence = z.strictObject({
  'evaluation-methods': EvaluationMethods.optional(),
  'assessment-plans': someOf(AssessmentPlan).optional(),
  'enforcement-methods': EnforcementMethods.optional(),
  'non-compliance': OptionalText,
});

/** CUE fills in a required mapping whose own keys are all optional, so such a mapping may be left out. */
export const GemaraPolicy = z.strictObject({
  title: Text,
  metadata: Metadata.extend({ type: z.literal('Policy') }),
  contacts: Raci,
  scope: Scope.prefault({}),
  imports: Imports.prefault({}),
  'implementation-plan': ImplementationPlan.optional(),
  risks: Risks.optional(),
  adherence: Adherence.prefault({}),
});
export type GemaraPolicy = z.infer<typeof GemaraPolicy>;
export type AssessmentPlan = z.infer<typeof AssessmentPlan>;
export type GemaraMethod = z.infer<typeof EvaluationMethods | typeof EnforcementMethods>[number];
