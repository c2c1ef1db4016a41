// One pipeline's jobs, with those of the pipelines that it triggered.
import * as z from 'zod';
import type { Check, CheckState } from '../../core/evidence/evidence.ts';
import { Instant } from '../../core/time.ts';
import { expectShape } from '../http/client.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { PAGE_INFO } from '../paging.ts';
import { allNodes, type GitLabApi, GlobalId, hidden, numberIn, PAGE, ConnectionPage, query } from './api.ts';
import type { PipelineRow } from './request.ts';

const MAX_DEPTH = 8;

const UNFINISHED = `created waiting_for_resource waiting_for_callback preparing pending running scheduled manual
  canceling`.split(/\s+/);

/** Of a job, a pipeline or a commit status. One that is not known here is red. */
export function stateOf(status: string): CheckState {
  if (status === 'success' || status === 'skipped') return status;
  return UNFINISHED.includes(status) ? 'running' : 'failure';
}

/** What a status says beyond its state. Nothing starts a blocking manual job but a person. */
export function flagsOf(status: string): Pick<Check, 'cancelled' | 'awaitingApproval'> {
  if (status === 'canceled') return { cancelled: true };
  return status === 'manual' ? { awaitingApproval: true } : {};
}

const Status = z.string().transform((status) => status.toLowerCase());

const Pipeline = z.object({
  iid: z.string(),
  status: Status,
  project: z.object({ fullPath: z.string() }),
  /** Left out below the depth that one query reaches. */
  jobs: ConnectionPage.nullish(),
});
type Pipeline = z.infer<typeof Pipeline>;

const Job = z.object({
  id: GlobalId,
  name: z.string(),
  kind: z.string(),
  status: Status,
  allowFailure: z.boolean(),
  retried: z.boolean().nullable(),
  createdAt: Instant,
  startedAt: Instant.nullable(),
  finishedAt: Instant.nullable(),
  /** Null for a trigger job, which has no log. */
  webPath: z.string().nullable(),
  downstreamPipeline: z.unknown(),
});
type Job = z.infer<typeof Job>;

const PIPELINE = 'iid status project { fullPath }';

function pipelineWithJobs(after: string, downstream: string): string {
  return `${PIPELINE} jobs(first: ${PAGE}${after}) { count ${PAGE_INFO} nodes {
    id name kind status allowFailure retried createdAt startedAt finishedAt webPath
    downstreamPipeline { ${downstream} } } }`;
}

/** Children come with their parent. A third level would pass GitLab's limit on a query's complexity. */
const QUERY = `query($repo: ID!, $iid: ID!, $after: String) { project(fullPath: $repo) { pipeline(iid: $iid) {
  ${pipelineWithJobs(', after: $after', pipelineWithJobs('', PIPELINE))} } } }`;

const Answer = z.object({ project: z.object({ pipeline: Pipeline.nullable() }).nullable() });

async function readPipeline(api: GitLabApi, repo: string, iid: string, after?: string): Promise<Pipeline> {
  const { project } = await query(api, QUERY, { repo, iid, after }, Answer);
  if (!project?.pipeline) throw hidden(`pipeline #${iid} of ${repo}`);
  return project.pipeline;
}

/** What a check has of its own, apart from the pipeline that it ran in. */
export type JobRun = Omit<Check, 'app' | 'appId' | 'workflow' | 'event' | 'suite' | 'triggeredAt'>;

interface Runs {
  readonly runs: JobRun[];
  /** The pipeline's status, where no job accounts for it: its configuration is broken, or it has no jobs yet. */
  readonly unexplained: string | null;
}

/** The pipeline's own status is not evidence: it hides allowed failures and children, and includes the gate's. */
export async function readRuns(
  api: GitLabApi,
  { iid, created_at: createdAt, web_url: page }: PipelineRow,
): Promise<JobRun[]> {
  const { runs: jobs, unexplained } = await fetchRuns(api, await readPipeline(api, api.repo, String(iid)), []);
  const runs = jobs.map((job) => ({ ...job, url: new URL(job.url ?? page, page).href }));
  if (!unexplained) return runs;
  const state = stateOf(unexplained);
  const completedAt = state === 'running' ? null : createdAt;
  return [
    ...runs,
    {
      name: 'the pipeline',
      wholeSuite: true,
      state,
      detail: unexplained,
      ...flagsOf(unexplained),
      startedAt: createdAt,
      completedAt,
      url: page,
    },
  ];
}

async function fetchRuns(api: GitLabApi, pipeline: Pipeline, triggers: readonly string[]): Promise<Runs> {
  if (triggers.length > MAX_DEPTH) throw unusableAnswer(`Pipelines trigger each other more than ${MAX_DEPTH} deep`);
  const readPage = async (after?: string): Promise<ConnectionPage | null> =>
    (await readPipeline(api, pipeline.project.fullPath, pipeline.iid, after)).jobs ?? null;
  const jobs = await allNodes('jobs', Job, pipeline.jobs === undefined ? await readPage() : pipeline.jobs, readPage);
  // Commit statuses are listed here too, but only REST says who posted them.
  const real = jobs.filter(({ id }) => !id.includes('/GenericCommitStatus/'));
  const runs = await Promise.all(real.map((job) => withDownstream(api, job, triggers)));
  return { runs: runs.flat(), unexplained: isExplained(pipeline.status, jobs) ? null : pipeline.status };
}

function isExplained(status: string, jobs: readonly Job[]): boolean {
  const state = stateOf(status);
  if (state !== 'running' && state !== 'failure') return true;
  return jobs.some((job) => !job.retried && !isOptional(job) && [state, 'running'].includes(stateOf(job.status)));
}

function isOptional({ status, allowFailure }: Job): boolean {
  return status === 'manual' && allowFailure;
}

/** A trigger job turns green once its pipeline exists, whatever that goes on to do. */
async function withDownstream(api: GitLabApi, job: Job, triggers: readonly string[]): Promise<JobRun[]> {
  const run = runOf(job, triggers);
  const downstream = expectShape(Pipeline.nullable(), job.downstreamPipeline);
  if (!downstream) {
    if (job.kind !== 'BRIDGE' || job.status !== 'success' || job.retried) return [run];
    throw new ForgeError(
      `The token cannot see the pipeline that ${run.name} triggered; give it the Reporter role in that project.`,
      'Then check again.',
      { kind: 'forbidden' },
    );
  }
  const { runs, unexplained } = await fetchRuns(api, downstream, [...triggers, job.name]);
  if (!unexplained || run.state !== 'success') return [run, ...runs];
  return [
    { ...run, state: stateOf(unexplained), ...flagsOf(unexplained), detail: `its pipeline: ${unexplained}` },
    ...runs,
  ];
}

function runOf(job: Job, triggers: readonly string[]): JobRun {
  const { name, status, allowFailure, createdAt, startedAt, finishedAt } = job;
  const state = isOptional(job) ? 'skipped' : stateOf(status);
  return {
    name: [...triggers, name].join(' / '),
    ...(triggers.length > 0 && { job: name }),
    state,
    detail: `${status.replaceAll('_', ' ')}${state === 'failure' && allowFailure ? ', with allow_failure' : ''}`,
    startedAt: startedAt ?? (state === 'running' ? null : createdAt),
    completedAt: state === 'running' ? null : (finishedAt ?? createdAt),
    sequence: numberIn(job.id),
    ...(isOptional(job) ? { optional: true } : flagsOf(status)),
    ...(job.webPath && { url: job.webPath }),
  };
}
