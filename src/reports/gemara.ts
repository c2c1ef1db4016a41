import type { Decision } from '../core/decide.ts';
import type { Policy } from '../core/policy/policy.ts';
import { type Enforcement, enforcementLog } from '../gemara/enforcement.ts';
import { evaluationLog } from '../gemara/evaluation.ts';
import { gemaraYaml } from '../gemara/write.ts';

export function decisionGemara(decision: Decision, policy: Policy): string {
  return gemaraYaml(evaluationLog(decision, policy));
}

export function mergeGemara(enforcement: Enforcement, policy: Policy): string {
  return gemaraYaml(enforcementLog(enforcement, policy));
}
