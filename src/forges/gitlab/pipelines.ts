// Which pipelines tested the head, and what ran in them.
import * as z from 'zod';
import type { Check } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { early, once } from '../collecting.ts';
import { isOwnStatus } from '../gate-status.ts';
import { onStatus } from '../http/error.ts';
import type { Environment } from '../site.ts';
import { type GitLabApi, hidden, RestUser, readPaged } from './api.ts';
import { flagsOf, readRuns, stateOf } from './jobs.ts';
import { readCommit } from './repository.ts';
import type { MergeRequest, PipelineRow } from './request.ts';

const APP = 'gitlab-ci';
/** GitLab's servers may disagree on the time. */
const CLOCK_SLACK_MS = 60_000;

const KINDS: Readonly<Record<string, string>> = { head: 'merge-request', merge: 'merged-results', train: 'train' };

/** It is a check's `workflow`. */
export function kindOf({ source, ref }: PipelineRow): string {
  return (
    (source === 'merge_request_event' && KINDS[/^refs\/merge-requests\/\d+\/(\w+)$/.exec(ref)?.[1] ?? '']) || 'branch'
  );
}

const StatusRow = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string(),
  description: z.string().nullable(),
  target_url: z.string().nullable(),
  author: RestUser,
  pipeline_id: z.int(),
  created_at: Instant,
  finished_at: Instant.nullable(),
});
export type StatusRow = z.infer<typeof StatusRow>;

/** What CI has said of one head. */
export interface HeadPipelines {
  /** In GitLab's order, in which the first is the one that "Pipelines must succeed" looks at. */
  readonly pipelines: readonly PipelineRow[];
  readonly statuses: readonly StatusRow[];
  readonly checks: readonly Check[];
}

/**
 * The project's own pipelines on the head, and on its merge with the base. A fork's pipelines are controlled by its
 * owner, and prove nothing. A train's pipelines test other pull requests too, and belong to the train.
 */
export async function readTested(request: MergeRequest, env: Environment): Promise<HeadPipelines> {
  const { api, row, change } = request;
  if (row.head_pipeline === undefined) throw hidden('pipelines');
  const [all, versions] = await Promise.all([request.pipelines(), request.versions()]);
  const firstSeen = versions.findLast(({ head_commit_sha }) => head_commit_sha === change.head) ?? versions[0];
  const mayBeOfHead = (pipeline: PipelineRow): boolean =>
    kindOf(pipeline) === 'merged-results'
      ? Date.parse(pipeline.created_at) >= Date.parse(firstSeen.created_at) - CLOCK_SLACK_MS
      : kindOf(pipeline) !== 'train' && pipeline.sha === change.head;
  const isOfHead = async (pipeline: PipelineRow): Promise<boolean> =>
    pipeline.sha === change.head || (await readCommit(api, api.repo, pipeline.sha)).parent_ids[1] === change.head;

  const candidates = all.filter(mayBeOfHead);
  const own = candidates.filter(({ project_id }) => project_id === row.target_project_id);
  const tested = await readPipelines(api, env, change.head, own, isOfHead);
  const isOnlyInFork = candidates.length > own.length && tested.checks.every((check) => check.own);
  return isOnlyInFork ? { ...tested, checks: [...tested.checks, AWAITED_HERE] } : tested;
}

const AWAITED_HERE: Check = {
  name: 'a pipeline in this project',
  app: APP,
  appId: null,
  workflow: null,
  event: null,
  suite: null,
  state: 'running',
  awaitingApproval: true,
  detail: "the fork's own does not count, so a member must press Run pipeline",
  triggeredAt: null,
  startedAt: null,
  completedAt: null,
};

/** Jobs are read at the same time as the proof that their pipeline counts, which saves a round trip. */
export async function readPipelines(
  api: GitLabApi,
  env: Environment,
  commit: Sha,
  candidates: readonly PipelineRow[],
  counts: (pipeline: PipelineRow) => Promise<boolean>,
): Promise<HeadPipelines> {
  const shas = new Set([commit, ...candidates.map(({ sha }) => sha)]);
  const statusesAt = new Map([...shas].map((sha) => [sha, early(() => readStatuses(api, sha))]));
  const started = candidates.map((pipeline) => ({ pipeline, jobs: early(() => readJobChecks(api, pipeline)) }));
  const proofs = await Promise.all(candidates.map(counts));
  const bound = started.filter((_candidate, index) => proofs[index]);

  const jobs = (await Promise.all(bound.map((each) => each.jobs()))).flat();
  const jobIds = new Set(jobs.map(({ sequence }) => sequence));
  const boundShas = new Set([commit, ...bound.map(({ pipeline }) => pipeline.sha)]);
  const statuses = (await Promise.all([...boundShas].map(async (sha) => (await statusesAt.get(sha)?.()) ?? [])))
    .flat()
    .filter(({ id }) => !jobIds.has(id));
  return {
    pipelines: bound.map(({ pipeline }) => pipeline),
    statuses,
    checks: [...markOwnJobs(jobs, api.repo, env), ...(await checksOfStatuses(api, statuses))],
  };
}

async function readJobChecks(api: GitLabApi, pipeline: PipelineRow): Promise<Check[]> {
  // Such a pipeline is only a holder for commit statuses.
  if (pipeline.source === 'external') return [];
  const { id, source: event, created_at: triggeredAt } = pipeline;
  const common = { app: APP, appId: null, workflow: kindOf(pipeline), event, suite: String(id), triggeredAt };
  return (await readRuns(api, pipeline)).map((run) => ({ ...run, ...common }));
}

/** The job that this process runs in, found by its id, with its other runs; and those in HEADLOCK_OWN_JOBS. */
function markOwnJobs(jobs: readonly Check[], repo: string, env: Environment): Check[] {
  const isInProject = env.CI_PROJECT_PATH?.toLowerCase() === repo.toLowerCase();
  const running = jobs.find(({ sequence }) => isInProject && String(sequence) === env.CI_JOB_ID);
  const names = [running?.name, ...(env.HEADLOCK_OWN_JOBS?.split('\n').map((name) => name.trim()) ?? [])];
  return jobs.map((job) => (names.includes(job.name) ? { ...job, own: true } : job));
}

/** With the replaced ones, as anyone's status hides an earlier status or job of its name. */
export function readStatuses(api: GitLabApi, sha: Sha): Promise<StatusRow[]> {
  const path = `${api.repoPath}/repository/commits/${sha}/statuses?all=true&stage=external`;
  return readPaged(api, 'commit statuses', path, StatusRow);
}

export function checksOfStatuses({ http }: GitLabApi, statuses: readonly StatusRow[]): Promise<Check[]> {
  const viewer = once(async () => (await http.get('/v4/user', RestUser).catch(onStatus([403], null)))?.login ?? null);
  return Promise.all(
    statuses.map(
      async ({ id, name, status, description, target_url, author, pipeline_id, created_at, finished_at }) => ({
        name,
        // An account cannot pass for GitLab's own CI by its name.
        app: author.login.toLowerCase() === APP ? `@${author.login}` : author.login,
        appId: null,
        workflow: null,
        event: null,
        suite: String(pipeline_id),
        state: stateOf(status),
        detail: status,
        ...flagsOf(status),
        ...(target_url && { url: target_url }),
        triggeredAt: null,
        startedAt: created_at,
        completedAt: stateOf(status) === 'running' ? null : (finished_at ?? created_at),
        sequence: id,
        ...((await isOwnStatus({ context: name, description, creator: author.login }, viewer)) && {
          own: true as const,
        }),
      }),
    ),
  );
}
