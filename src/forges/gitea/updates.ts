// How a pull request stands with its base.
import { latestVerdicts } from '../../core/evidence/currency.ts';
import type { Review } from '../../core/evidence/evidence.ts';
import type { Prospect } from '../forge.ts';
import type { Pull } from './pull.ts';

/** `parents` are those of its commits. Of a protection, a reader sees only the approvals and checks that it asks for. */
export function prospectOf(
  pull: Pull,
  parents: readonly string[],
  requiredApprovals: number,
  reviews: readonly Review[],
): Prospect {
  const approvals = latestVerdicts(reviews).filter(({ state, canWrite }) => state === 'approved' && canWrite !== false);
  return {
    isBehind: !parents.includes(pull.base.sha),
    obstacle: approvals.length < requiredApprovals ? 'protection' : null,
    queue: null,
  };
}
