import type { Facts } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import type { Sources } from './sources.ts';

export async function collectTrackRecords(_sources: Sources, _needs: Needs): Promise<Facts['trackRecords']> {
  throw new Error('Not available yet.');
}
