import type { Facts } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import type { Collectors } from '../../forges/forge.ts';
import type { Sources } from './sources.ts';

export async function collectTransitions(
  _sources: Sources,
  _needs: Needs,
  _fromForge: Collectors,
): Promise<Facts['transitions']> {
  throw new Error('Not available yet.');
}
