import type { Decision } from '../../../core/decide.ts';
import type { Policy } from '../../../core/policy/policy.ts';
import { type Enforcement, enforcementLog } from '../enforcement.ts';
import { evaluationLog } from '../evaluation.ts';
import { gemaraYaml } from '../write.ts';

export function decisionGemara(decision: Decision, policy: Policy): string {
  return gemaraYaml(evaluationLog(decision, policy));
}

export function mergeGemara(enforcement: Enforcement, policy: Policy): string {
  return gemaraYaml(enforcementLog(enforcement, policy));
}
