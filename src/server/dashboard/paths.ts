import type { Change } from '../../core/evidence/evidence.ts';
import { encodePath } from '../../forges/http/client.ts';
import { FORGES } from '../../forges/table.ts';

/** The part of a route that names a forge. */
export const FORGE_PARAMETER = `:forge{(?:${FORGES.map(({ name }) => name).join('|')})}` as const;

export function pullRequestPath({ forge, repo, number }: Pick<Change, 'forge' | 'repo' | 'number'>): string {
  return `/changes/${forge}/${encodePath(repo.toLowerCase())}/${number}`;
}
