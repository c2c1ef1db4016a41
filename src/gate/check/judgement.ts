import type { Decision } from '../../core/decide.ts';
import type { Evidence } from '../../core/evidence/evidence.ts';
import type { Policy } from '../../core/policy/policy.ts';

/** A decision with all that it was made from. */
export interface Judgement {
  readonly decision: Decision;
  readonly policy: Policy;
  readonly evidence: Evidence;
}
