// The checks on a commit that was pushed to a branch of the project, and is no merge request's head.
import type { Change, Check } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import type { Environment } from '../site.ts';
import { type GitLabApi, readPaged } from './api.ts';
import { readPipelines } from './pipelines.ts';
import { readProject } from './repository.ts';
import { PipelineRow } from './request.ts';
import { checksOfResponses, readStatusChecks } from './status-checks.ts';

export async function fetchCommitChecks(
  api: GitLabApi,
  env: Environment,
  commit: Sha,
  change: Change,
): Promise<Check[]> {
  const path = `${api.repoPath}/merge_requests/${change.number}`;
  // External status checks answer for a merge request, and never for such a commit.
  const [pipelines, responses] = await Promise.all([
    readPaged(api, 'pipelines', `${api.repoPath}/pipelines?sha=${commit}`, PipelineRow),
    readStatusChecks({ api, path, project: () => readProject(api) }),
  ]);
  const { checks } = await readPipelines(api, env, commit, pipelines, async ({ sha }) => sha === commit);
  return [...checks, ...checksOfResponses(responses)];
}
