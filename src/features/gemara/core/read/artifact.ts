import * as z from 'zod';
import type { KeyProblem } from '../../../../core/document/problems.ts';
import type { YamlDocument } from '../../../../core/document/yaml.ts';
import { AuditLog, auditLogFindings } from '../schemas/audit-log.ts';
import { ControlCatalog, controlCatalogFindings } from '../schemas/control-catalog.ts';
import { EnforcementLog, enforcementLogFindings } from '../schemas/enforcement-log.ts';
import { EvaluationLog, evaluationLogFindings } from '../schemas/evaluation-log.ts';
import { metadataFindings } from '../schemas/metadata.ts';
import { GemaraPolicy } from '../schemas/policy.ts';

export interface GemaraArtifacts {
  readonly ControlCatalog: ControlCatalog;
  readonly Policy: GemaraPolicy;
  readonly EvaluationLog: EvaluationLog;
  readonly EnforcementLog: EnforcementLog;
  readonly AuditLog: AuditLog;
}
export type GemaraType = keyof GemaraArtifacts;

interface Kind<Artifact> {
  readonly schema: z.ZodType<Artifact>;
  /** What is wrong between the parts of a well-formed artifact. */
  readonly findings: (artifact: Artifact) => KeyProblem[];
}

const KINDS: { readonly [Type in GemaraType]: Kind<GemaraArtifacts[Type]> } = {
  ControlCatalog: { schema: ControlCatalog, findings: controlCatalogFindings },
  Policy: { schema: GemaraPolicy, findings: () => [] },
  EvaluationLog: { schema: EvaluationLog, findings: evaluationLogFindings },
  EnforcementLog: { schema: EnforcementLog, findings: enforcementLogFindings },
  AuditLog: { schema: AuditLog, findings: auditLogFindings },
};
const TYPES = Object.keys(KINDS) as GemaraType[];

const OTHER_TYPES = [
  'CapabilityCatalog',
  'GuidanceCatalog',
  'Lexicon',
  'MappingDocument',
  'PrincipleCatalog',
  'RiskCatalog',
  'ThreatCatalog',
  'VectorCatalog',
];

/**
 * The artifact, of the type that its metadata names, or an InvalidDocument that locates what is wrong.
 * Follows Gemara's CUE schemas at commit 1298ec0e. With `expected`, any other type is refused.
 */
export function readGemara<Type extends GemaraType = GemaraType>(
  document: YamlDocument,
  expected?: Type,
): GemaraArtifacts[Type] {
  const type = declaredType(document, expected ? [expected] : (TYPES as Type[]));
  const artifact = document.as(KINDS[type].schema);
  const findings = crossCheck(type, artifact);
  return findings.length > 0 ? document.reject(findings) : artifact;
}

/** Repeated ids, dangling references and values that contradict each other. */
export function crossCheck<Type extends GemaraType>(type: Type, artifact: GemaraArtifacts[Type]): KeyProblem[] {
  return [...metadataFindings(artifact.metadata), ...KINDS[type].findings(artifact)];
}

function declaredType<Type extends GemaraType>(document: YamlDocument, accepted: readonly Type[]): Type {
  const advice = `Headlock reads only ${accepted.join(', ')} here.`;
  const Metadata = z.object(
    {
      type: z.enum(accepted, {
        error: ({ input }) =>
          [...TYPES, ...OTHER_TYPES].includes(input as string)
            ? `This is a Gemara ${input as string}\n${advice}`
            : undefined,
      }),
    },
    'Expected the mapping that describes a Gemara artifact\nGive it id, type, gemara-version, description and author.',
  );
  return document.as(z.object({ metadata: Metadata })).metadata.type;
}
