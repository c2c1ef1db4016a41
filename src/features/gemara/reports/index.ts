// `--format gemara`.
import type { Policy } from '../../../core/policy/policy.ts';
import type { Judgement } from '../../../gate/check/judgement.ts';
import { type Enforcement, enforcementLog } from './enforcement.ts';
import { evaluationLog } from './evaluation.ts';
import { gemaraYaml } from '../core/write/yaml.ts';

export { auditGemara as formatAudit } from './audit.ts';

export function formatCheck({ decision, policy }: Judgement): string {
  return gemaraYaml(evaluationLog(decision, policy));
}

export function formatMerge(enforcement: Enforcement, policy: Policy): string {
  return gemaraYaml(enforcementLog(enforcement, policy));
}
