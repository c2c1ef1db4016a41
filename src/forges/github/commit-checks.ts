// The checks on a commit that is no pull request's head.
import type { Check, RequiredCheck } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import type { OwnJob } from '../own-job.ts';
import type { GitHubApi } from './api.ts';
import { commitChecks } from './check-queries.ts';
import { fetchChecks } from './checks.ts';
import { ALONE } from './queries.ts';
import { selectCommit } from './selecting.ts';
import { fetchStatusHistory, statusesOf } from './statuses.ts';
import { fetchSuites } from './suites.ts';

/** `selecting` is the commit's first read, where the caller has made it already. */
export async function fetchCommitChecks(
  api: GitHubApi,
  sha: Sha,
  { required, ownJob }: { readonly required: readonly RequiredCheck[]; readonly ownJob: OwnJob | null },
  selecting = selectCommit(api, sha, commitChecks(ALONE.suites)),
): Promise<Check[]> {
  const fields = await selecting;
  const suites = await fetchSuites(api, sha, fields);
  const reports = { suites, shown: statusesOf(fields), history: () => fetchStatusHistory(api, sha) };
  return fetchChecks(api, reports, { ownJob, outputsOf: new Set(), required, pinnedApps: 'any' });
}
