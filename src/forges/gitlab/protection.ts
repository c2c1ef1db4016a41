import * as z from 'zod';
import type { Protection } from '../../core/evidence/evidence.ts';
import { starGlob } from '../../core/text/glob.ts';
import { onStatus } from '../http/error.ts';
import { type GitLabApi, readPaged } from './api.ts';

const Access = z.object({ access_level: z.int().nullable(), access_level_description: z.string() });
const Rule = z.object({ name: z.string(), push_access_levels: z.array(Access) });

/** Of several rules that match a branch, the most permissive counts. */
export async function fetchProtection(api: GitLabApi, branch: string, gateRequired: boolean): Promise<Protection> {
  const [isGuarded, rules] = await Promise.all([
    isProtected(api, branch),
    readPaged(api, 'protected branches', `${api.repoPath}/protected_branches`, Rule).catch(onStatus([403], [])),
  ]);
  const visible = { protected: isGuarded, deletionBlocked: isGuarded, gateRequired };
  if (!isGuarded) return { ...visible, directPushBlocked: false, bypassers: [] };
  const matching = rules.filter(({ name }) => starGlob(name)(branch));
  if (matching.length === 0) return { ...visible, directPushBlocked: null, bypassers: null };
  const pushers = matching
    .flatMap((rule) => rule.push_access_levels)
    .filter(({ access_level }) => access_level !== 0)
    .map((access) => access.access_level_description);
  return { ...visible, directPushBlocked: pushers.length === 0, bypassers: [...new Set(pushers)] };
}

export async function isProtected({ http, repoPath }: GitLabApi, branch: string): Promise<boolean> {
  const path = `${repoPath}/repository/branches/${encodeURIComponent(branch)}`;
  return (await http.get(path, z.object({ protected: z.boolean() }))).protected;
}
