import { makeCommit, mayUpdate, mergedTree } from './repository.ts';
import {
  type Commit,
  headOf,
  type Job,
  type MergeRequest,
  nextId,
  type Pipeline,
  type Project,
  ROLES,
  refuse,
  roleOf,
  type User,
  userOf,
} from './state.ts';

export type PipelineKind = 'branch' | 'manual' | 'merge-request' | 'merged-results';

const UNSTARTED = ['created', 'waiting_for_resource', 'preparing', 'pending', 'manual', 'scheduled', 'skipped'];
const FINISHED = ['success', 'failed', 'canceled', 'skipped'];

export function createPipeline(project: Project, fields: Pick<Pipeline, 'commit' | 'ref'> & Partial<Pipeline>) {
  const pipeline: Pipeline = {
    id: nextId(project.site),
    iid: project.pipelines.length + 1,
    project,
    source: 'merge_request_event',
    createdAt: project.clock.tick(),
    jobs: [],
    ...fields,
  };
  project.pipelines.push(pipeline);
  return pipeline;
}

export function startPipeline(mergeRequest: MergeRequest, kind: PipelineKind, head: Commit, project: Project) {
  const ref = `refs/merge-requests/${mergeRequest.iid}`;
  if (kind === 'branch' || kind === 'manual')
    return createPipeline(project, {
      commit: head,
      ref: mergeRequest.branch,
      source: kind === 'branch' ? 'push' : 'web',
    });
  if (kind === 'merge-request') return createPipeline(project, { commit: head, ref: `${ref}/head`, mergeRequest });
  const target = mergeRequest.project.branches.get(mergeRequest.base);
  const commit = makeCommit(project, [target, head], mergedTree(target, head), { message: 'Merge for CI' });
  return createPipeline(project, { commit, ref: `${ref}/merge`, mergeRequest, sourceCommit: head });
}

/** Adds a job. An earlier one of its name is kept, as retried. */
export function addJob(pipeline: Pipeline, name: string, status: string, fields: Partial<Job> = {}): Job {
  const { site, clock } = pipeline.project;
  for (const job of pipeline.jobs) if (job.name === name) job.retried = true;
  const job: Job = {
    id: nextId(site),
    type: 'Ci::Build',
    name,
    stage: 'test',
    status,
    allowFailure: false,
    retried: false,
    user: userOf(site, 'ci'),
    createdAt: clock.tick(),
    startedAt: null,
    finishedAt: null,
    ...fields,
  };
  pipeline.jobs.push(job);
  return setStatus(pipeline, job, status);
}

export function setStatus({ project }: Pipeline, job: Job, status: string): Job {
  const isUntimed = job.type === 'GenericCommitStatus' && status !== 'running';
  job.status = status;
  if (!UNSTARTED.includes(status) && !isUntimed) job.startedAt ??= project.clock.now;
  if (FINISHED.includes(status)) job.finishedAt = project.clock.now;
  return job;
}

/** Moves the job on if it is unfinished, and otherwise runs it again. */
export function reportJob(pipeline: Pipeline, name: string, status: string, fields: Partial<Job> = {}): Job {
  const open = pipeline.jobs.find((job) => job.name === name && !job.retried && !FINISHED.includes(job.status));
  if (!open) return addJob(pipeline, name, status, fields);
  pipeline.project.clock.tick();
  return setStatus(pipeline, Object.assign(open, fields), status);
}

/** Jobs that may fail count for nothing once they are over, and so do child pipelines. */
export function statusOf(pipeline: Pipeline): string {
  if (pipeline.status) return pipeline.status;
  const latest = pipeline.jobs.filter((job) => !job.retried);
  if (latest.length === 0) return 'created';
  const statuses = latest.map(({ status, allowFailure }) =>
    allowFailure && ['failed', 'canceled', 'manual'].includes(status) ? 'success' : status,
  );
  if (statuses.every((status) => status === 'skipped')) return 'skipped';
  if (statuses.every((status) => status === 'pending')) return 'pending';
  if (statuses.some((status) => !FINISHED.includes(status) && !['manual', 'created'].includes(status)))
    return 'running';
  return ['manual', 'created', 'failed', 'canceled'].find((status) => statuses.includes(status)) ?? 'success';
}

/** Its own pipelines, then those of its branch for any commit that it ever held; each newest first. */
export function pipelinesOf(request: MergeRequest): Pipeline[] {
  const commits = new Set(request.versions.flatMap((version) => version.commits));
  const all = [...new Set([request.project, request.source])].flatMap(({ pipelines }) => pipelines);
  const parents = all.filter(({ source }) => source !== 'parent_pipeline').sort((a, b) => b.id - a.id);
  return [
    ...parents.filter(({ mergeRequest }) => mergeRequest === request),
    ...parents.filter(
      ({ project, ref, commit }) => project === request.source && ref === request.branch && commits.has(commit),
    ),
  ];
}

export const headPipelineOf = (request: MergeRequest) =>
  pipelinesOf(request).find(({ commit, sourceCommit }) => (sourceCommit ?? commit) === headOf(request));

export const pipelinesAt = (project: Project, commit: Commit) =>
  project.pipelines.filter((pipeline) => pipeline.commit === commit && pipeline.source !== 'parent_pipeline');

/** A commit status joins the commit's newest pipeline, or makes one that holds nothing else. */
export function postStatus(project: Project, user: User, commit: Commit, params) {
  const { state, name = 'default', ref, pipeline_id, description, target_url } = params;
  if (roleOf(project, user) < ROLES.developer) refuse(403, '403 Forbidden');
  if (!['pending', 'running', ...FINISHED].includes(state)) refuse(400, 'state does not have a valid value');
  if (description?.length > 255 || target_url?.length > 255) refuse(400, 'is too long (maximum is 255 characters)');
  const found = pipelinesAt(project, commit).findLast(
    (pipeline) => (!ref || pipeline.ref === ref) && (!pipeline_id || pipeline.id === pipeline_id),
  );
  const branch = ref ?? found?.ref ?? [...project.branches].find(([, tip]) => tip === commit)?.[0];
  if (!branch) refuse(404, '404 References for commit Not Found');
  if (pipeline_id && !found) refuse(404, '404 Pipeline for pipeline_id, sha and ref Not Found');
  if (!mayUpdate(project, branch, user)) refuse(403, '403 Forbidden');
  const pipeline = found ?? createPipeline(project, { commit, ref: branch, source: 'external' });
  delete pipeline.status;

  const fields = { type: 'GenericCommitStatus', stage: 'external', user, description, targetUrl: target_url } as const;
  const open = pipeline.jobs.find(
    (job) => job.type === fields.type && job.name === name && job.user === user && !FINISHED.includes(job.status),
  );
  if (open && (state === 'pending' || state === open.status))
    refuse(400, `Cannot transition status via :${state === 'pending' ? 'enqueue' : 'run'} from :${open.status}`);
  project.clock.tick();
  const job = open ? setStatus(pipeline, Object.assign(open, fields), state) : addJob(pipeline, name, state, fields);
  if (state === 'success' && name === 'headlock' && project.settings.pipelinesMustSucceed) {
    for (const request of project.mergeRequests) if (headPipelineOf(request) === pipeline) request.ciLagLeft = 2;
  }
  project.posts.push({ pipeline, job: { ...job } });
  return { pipeline, job };
}
