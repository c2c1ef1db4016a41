import type { Change } from '../../core/evidence/evidence.ts';
import { encodePath } from '../../forges/http/client.ts';

export function changePath({ forge, repo, number }: Pick<Change, 'forge' | 'repo' | 'number'>): string {
  return `/changes/${forge}/${encodePath(repo.toLowerCase())}/${number}`;
}
