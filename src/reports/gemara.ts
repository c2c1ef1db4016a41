import type { Decision } from '../core/decide.ts';
import type { Policy } from '../core/policy/policy.ts';
import { evaluationLog } from '../gemara/evaluation.ts';
import { gemaraYaml } from '../gemara/write.ts';

export function decisionGemara(decision: Decision, policy: Policy): string {
  return gemaraYaml(evaluationLog(decision, policy));
}
