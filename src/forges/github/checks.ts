// Turns what was reported on a commit into the evidence's checks.
import * as z from 'zod';
import type { Check, CheckState, RequiredCheck } from '../../core/evidence/evidence.ts';
import { groupBy, oldestFirst } from '../../core/rules/checks/run-order.ts';
import { onStatus } from '../http/error.ts';
import type { OwnJob } from '../own-job.ts';
import type { GitHubApi } from './api.ts';
import { fetchStatusChecks, type Reports } from './statuses.ts';
import { fetchWorkflowRun, type CheckRun, type Suite } from './suites.ts';

const ACTIONS = 'github-actions';

/** Any other conclusion, today's or a future one, is red. */
const STATES: Readonly<Record<string, CheckState>> = { SUCCESS: 'success', NEUTRAL: 'neutral', SKIPPED: 'skipped' };

interface CheckOptions {
  readonly ownJob: OwnJob | null;
  readonly outputsOf: ReadonlySet<string>;
  readonly required: readonly RequiredCheck[];
  /** The apps, by slug or id, to which the policy pins a check. A merge group has many policies, so any may be. */
  readonly pinnedApps: readonly (string | number)[] | 'any';
}

export async function fetchChecks(api: GitHubApi, reports: Reports, options: CheckOptions): Promise<Check[]> {
  const { suites } = reports;
  const [runs, statuses] = await Promise.all([
    Promise.all(suites.map(async (suite) => fetchSuiteChecks(api, await withPrivateApp(api, suite, options)))),
    fetchStatusChecks(api, reports, options.required),
  ]);
  const marked = markOwnJobs(runs.flat(), suites, options.ownJob);
  return [...(await Promise.all(marked.map((check) => withOutput(api, check, options)))), ...statuses];
}

type Progress = Pick<Check, 'state' | 'detail' | 'cancelled' | 'awaitingApproval'>;

function progressOf({ status, conclusion }: Pick<CheckRun, 'status' | 'conclusion'>): Progress {
  const isFinished = status === 'COMPLETED';
  const word = isFinished ? conclusion || 'NO_CONCLUSION' : status;
  return {
    state: isFinished ? (STATES[word] ?? 'failure') : 'running',
    detail: word.toLowerCase().replaceAll('_', ' '),
    ...(word === 'CANCELLED' && { cancelled: true }),
    // A job has this state while it waits for the reviewers of its environment.
    ...(word === 'WAITING' && { awaitingApproval: true }),
  };
}

function sourceOf(suite: Suite): Omit<Check, keyof Progress | 'name' | 'startedAt' | 'completedAt'> {
  const { id, app, workflowRun, createdAt, maybeOtherPull } = suite;
  const slug = app?.slug ?? (workflowRun ? ACTIONS : null);
  const workflowId = workflowRun?.workflow.databaseId;
  return {
    app: slug ?? '(unknown app)',
    appId: app?.databaseId ?? null,
    ...(slug === null && { appUnknown: true }),
    // All workflows share one app. Where GitHub hides which one ran, no other suite may stand in for this one.
    workflow: workflowRun?.workflow.resourcePath.split('/').at(-1) ?? (slug === ACTIONS ? `suite ${id}` : null),
    ...(workflowId && { workflowId }),
    event: workflowRun?.event ?? null,
    suite: id,
    ...(maybeOtherPull && { maybeOtherPull }),
    triggeredAt: workflowRun ? createdAt : null,
  };
}

async function fetchSuiteChecks(api: GitHubApi, suite: Suite): Promise<Check[]> {
  const source = sourceOf(suite);
  const isActions = source.app === ACTIONS;
  const checks = suite.runs.map((run): Check => {
    const { name, startedAt, completedAt, databaseId, detailsUrl: url } = run;
    return {
      name,
      ...source,
      ...progressOf(run),
      startedAt,
      completedAt,
      sequence: databaseId ?? 0,
      ...(url && { url }),
    };
  });
  const isUnapproved = isActions && suite.conclusion === 'ACTION_REQUIRED' && checks.length === 0;
  const whole: Progress = { ...progressOf(suite), ...(isUnapproved && { state: 'running', awaitingApproval: true }) };
  // Other apps leave empty suites queued for ever.
  const speaksForItself = isActions || suite.conclusion === 'STARTUP_FAILURE';
  const leavesItToRuns = suite.status === 'COMPLETED' && !suite.conclusion && checks.length > 0;
  if (!isOpen(whole) || !speaksForItself || leavesItToRuns) return checks;

  const current = await fetchLastAttempt(api, suite, checks);
  const marked = checks.map((check): Check => (current.shared.has(check) ? { ...check, sharesName: true } : check));
  if ([...current.last, ...current.shared].some(({ state }) => state === whole.state)) return marked;
  // A workflow that could not start, or whose next jobs do not exist yet, shows only on its suite.
  const entry = { name: '(whole run)', ...source, ...whole, startedAt: null, completedAt: null };
  return [...marked, { ...entry, wholeSuite: true, ...(suite.url && { url: suite.url }) }];
}

function isOpen({ state }: Progress): boolean {
  return state === 'failure' || state === 'running';
}

/**
 * The last run of each name, and the other jobs of that name that are red or running. A matrix whose `name` omits a
 * dimension makes such jobs. Only the number of attempts tells them from reruns, so it is read where that matters.
 */
async function fetchLastAttempt(
  api: GitHubApi,
  suite: Suite,
  checks: readonly Check[],
): Promise<{ last: Check[]; shared: Set<Check> }> {
  const byName = groupBy(checks.toSorted(oldestFirst), ({ name }) => name);
  const isInDoubt = byName.some((runs) => runs.slice(0, -1).some(isOpen));
  const attempts = (isInDoubt && (await fetchWorkflowRun(api, suite))?.run_attempt) || 1;
  return {
    last: byName.flatMap((runs) => runs.slice(-1)),
    shared: new Set(byName.flatMap((runs) => runs.slice(-Math.ceil(runs.length / attempts), -1).filter(isOpen))),
  };
}

function markOwnJobs(checks: Check[], suites: readonly Suite[], ownJob: OwnJob | null): Check[] {
  if (!ownJob) return checks;
  const ownRun = suites.find(
    ({ workflowRun }) => workflowRun?.databaseId && String(workflowRun.databaseId) === ownJob.runId,
  );
  const own = checks.find(({ suite }) => suite === ownRun?.id);
  const inOwnWorkflow = ({ app, workflow, workflowId }: Check): boolean =>
    app === ACTIONS &&
    (own ? workflow === own.workflow && workflowId === own.workflowId : workflow === ownJob.workflowFile);
  const jobs = checks.filter((check) => inOwnWorkflow(check) && !check.wholeSuite);
  const runsNothingElse = jobs.length > 0 && jobs.every(({ name }) => ownJob.names.includes(name));
  return checks.map((check) =>
    inOwnWorkflow(check) && (runsNothingElse || ownJob.names.includes(check.name)) ? { ...check, own: true } : check,
  );
}

const RunApp = z.object({ app: z.object({ id: z.int(), slug: z.string() }).nullable() });

/** GraphQL will not name a private app, such as Cursor's. REST names a run's, and is asked where one is looked for. */
async function withPrivateApp(
  { http, repoPath }: GitHubApi,
  suite: Suite,
  { outputsOf, required, pinnedApps }: CheckOptions,
): Promise<Suite> {
  const runId = suite.runs[0]?.databaseId;
  const sought = [...outputsOf, ...required.flatMap(({ appId }) => appId ?? []), pinnedApps].flat();
  if (suite.app || suite.workflowRun || !runId || sought.length === 0) return suite;
  const app = (await http.get(`${repoPath}/check-runs/${runId}`, RunApp).catch(onStatus([403, 404], null)))?.app;
  return app && sought.some((each) => each === 'any' || each === app.id || String(each).toLowerCase() === app.slug)
    ? { ...suite, app: { databaseId: app.id, slug: app.slug } }
    : suite;
}

const Text = z.string().nullish();
const Output = z.object({ output: z.object({ title: Text, summary: Text, text: Text }) });

/** Output runs to 128 KB a check, so it is read only for the reviewers that report through it. */
async function withOutput({ http, repoPath }: GitHubApi, check: Check, { outputsOf }: CheckOptions): Promise<Check> {
  if (!outputsOf.has(check.app) || check.state === 'running' || !check.sequence) return check;
  const { title, summary, text } = (await http.get(`${repoPath}/check-runs/${check.sequence}`, Output)).output;
  return { ...check, outputTitle: title ?? '', outputSummary: summary ?? '', output: text ?? '' };
}
