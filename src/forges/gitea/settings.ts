import * as z from 'zod';
import { Instant } from '../../core/time.ts';
import { once } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { onStatus } from '../http/error.ts';
import { canPush } from '../push-access.ts';
import { type RepoInfo, RestRepository } from '../repo-info.ts';
import type { RepoSettings } from '../settings.ts';
import { listOf, openApi } from './api.ts';
import { readPaged } from './paging.ts';
import { GiteaBranch, fetchProtection, readBranch, requiredChecksOf } from './repository.ts';

/** The list of closed pull requests also holds those that were not merged. */
const CLOSED_PER_MERGED = 4;

const UpToDateRule = z.object({ block_on_outdated_branch: z.boolean() });
const Listed = z.object({ number: z.int(), merged_at: Instant.nullable() });

export async function openSettings(connection: Connection): Promise<RepoSettings> {
  const api = openApi(connection);
  const { default_branch: name } = await api.http.get(api.repoPath, z.object({ default_branch: z.string() }));
  const branch = once(() => readBranch(api, name));
  return {
    branch: name,
    async latestChanges(state, most) {
      const page = state === 'open' ? `open&limit=${most}` : `closed&limit=${most * CLOSED_PER_MERGED}`;
      const path = `${api.repoPath}/pulls?base_branch=${encodeURIComponent(name)}&sort=recentupdate&state=${page}&page=1`;
      return (await api.http.get(path, listOf(Listed)))
        .filter(({ merged_at }) => state === 'open' || merged_at !== null)
        .slice(0, most)
        .map(({ number, merged_at }) => ({ number, mergedAt: merged_at }));
    },
    protection: async () => fetchProtection(api, await branch()),
    rules: async () => ({
      checks: requiredChecksOf(await branch()),
      approvals: (await branch()).required_approvals,
      codeowners: false,
      resolvedThreads: false,
    }),
    requiredByBranch: async () =>
      (await readPaged(api, 'branches', `${api.repoPath}/branches`, GiteaBranch)).map((each) => ({
        name: each.name,
        checks: requiredChecksOf(each),
      })),
    async requiresUpToDate() {
      const { protected: isProtected, effective_branch_protection_name: rule } = await branch();
      // Only an administrator's token gets the rule's name.
      if (!rule) return isProtected ? null : false;
      const path = `${api.repoPath}/branch_protections/${encodeURIComponent(rule)}`;
      return (await api.http.get(path, UpToDateRule).catch(onStatus([403], null)))?.block_on_outdated_branch ?? null;
    },
    queue: async () => null,
    canMerge: async () => (await branch()).user_can_merge && canPush(connection),
  };
}

export function fetchRepoInfo(connection: Connection, id?: string): Promise<RepoInfo> {
  const { http, repoPath } = openApi(connection);
  return http.get(id ? `/repositories/${id}` : repoPath, RestRepository);
}
