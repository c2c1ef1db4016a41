import * as z from 'zod';
import type { Check, CheckState, RequiredCheck } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { Instant } from '../../core/time.ts';
import { once } from '../collecting.ts';
import { type GateStatus, isOwnStatus } from '../gate-status.ts';
import { onStatus, unusableAnswer } from '../http/error.ts';
import type { OwnJob } from '../own-job.ts';
import { allNodes, at, type GitHubApi, take, NEXT_PAGE } from './api.ts';
import { Actor } from './pull.ts';
import { checkRuns, checkSuites } from './check-queries.ts';
import { repositoryQuery } from './queries.ts';

const ACTIONS = 'github-actions';

const progress = { status: z.string(), conclusion: z.string().nullable() };
const Run = z.object({
  ...progress,
  databaseId: z.number().nullish(),
  name: z.string(),
  startedAt: Instant.nullable(),
  completedAt: Instant.nullable(),
});
const Suite = z.object({
  ...progress,
  id: z.string(),
  createdAt: Instant,
  app: z.object({ databaseId: z.int().nullable(), slug: z.string() }).nullable(),
  workflowRun: z
    .object({
      databaseId: z.number().nullish(),
      event: z.string(),
      workflow: z.object({ databaseId: z.int().nullable(), resourcePath: z.string() }),
    })
    .nullable(),
  checkRuns: z.unknown(),
});
type Suite = z.infer<typeof Suite> & { readonly runs: readonly z.infer<typeof Run>[] };

const Status = z.object({
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  targetUrl: z.string().nullish(),
  createdAt: Instant,
  creator: Actor,
});
export type Status = z.infer<typeof Status>;
const Statuses = z.object({ contexts: z.array(Status) }).nullable();

/** Any other word, today's or a future one, is red. */
const STATES: Readonly<Record<string, CheckState>> = {
  SUCCESS: 'success',
  NEUTRAL: 'neutral',
  SKIPPED: 'skipped',
  PENDING: 'running',
  EXPECTED: 'running',
};

export interface CheckOptions {
  readonly ownJob: OwnJob | null;
  readonly outputsOf: ReadonlySet<string>;
}

/** The latest status of each context, from a commit's COMMIT_CHECKS fields. */
export function statusesOf(commit: unknown): Status[] {
  return take(Statuses, at(commit, 'status'))?.contexts ?? [];
}

export function gateStatusOn(commit: unknown): GateStatus | null {
  const status = statusesOf(commit).find(({ context }) => context === GATE_STATUS);
  if (!status) return null;
  return {
    state: status.state.toLowerCase(),
    description: status.description ?? '',
    targetUrl: status.targetUrl || null,
  };
}

/** Every suite of a commit, with every run. `commit` holds its COMMIT_CHECKS fields. */
export async function suitesOf(api: GitHubApi, sha: Sha, commit: unknown): Promise<Suite[]> {
  if (take(z.string(), at(commit, 'oid')) !== sha)
    throw unusableAnswer('GitHub gave the checks of another commit than the head');
  const moreSuites = repositoryQuery(
    '$sha: GitObjectID!, $after: String',
    `object(oid: $sha) { ... on Commit { ${checkSuites(NEXT_PAGE)} } }`,
  );
  const moreRuns = `query($id: ID!, $after: String) { node(id: $id) { ... on CheckSuite { ${checkRuns(NEXT_PAGE)} } } }`;
  const suites = await allNodes('check suites', Suite, at(commit, 'checkSuites'), async (after) =>
    at(await api.query(moreSuites, { ...api.repository, sha, after }), 'repository', 'object', 'checkSuites'),
  );
  const runsOf = ({ id, checkRuns }: z.infer<typeof Suite>): Promise<z.infer<typeof Run>[]> =>
    allNodes('check runs', Run, checkRuns, async (after) =>
      at(await api.query(moreRuns, { id, after }), 'node', 'checkRuns'),
    );
  return Promise.all(suites.map(async (suite) => ({ ...suite, runs: await runsOf(suite) })));
}

export async function checksOf(
  api: GitHubApi,
  suites: readonly Suite[],
  statuses: readonly Status[],
  options: CheckOptions,
): Promise<Check[]> {
  const viewer = once(async () => take(z.string(), at(await api.query('{ viewer { login } }', {}), 'viewer', 'login')));
  const fromStatuses = statuses.map(async (status): Promise<Check> => {
    const isOwn = await isOwnStatus(
      { context: status.context, description: status.description ?? null, creator: status.creator.login },
      viewer,
    );
    return { ...statusCheck(status, status.creator.login), ...(isOwn && { own: true }) };
  });
  const fromRuns = markOwnJobs(suites.flatMap(suiteChecks), suites, options.ownJob).map((check) =>
    withOutput(api, check, options),
  );
  return Promise.all([...fromRuns, ...fromStatuses]);
}

export function statusCheck({ context, state, createdAt }: Omit<Status, 'creator'>, creator: string): Check {
  const checkState = STATES[state] ?? 'failure';
  const times = { triggeredAt: null, startedAt: createdAt, completedAt: checkState === 'running' ? null : createdAt };
  return {
    name: context,
    app: creator,
    appId: null,
    workflow: null,
    event: null,
    suite: null,
    state: checkState,
    detail: state.toLowerCase(),
    ...times,
  };
}

function progressOf({
  status,
  conclusion,
}: {
  status: string;
  conclusion: string | null;
}): Pick<Check, 'state' | 'detail'> {
  const isFinished = status === 'COMPLETED';
  const word = isFinished ? conclusion || 'NO_CONCLUSION' : status;
  return {
    state: isFinished ? (STATES[word] ?? 'failure') : 'running',
    detail: word.toLowerCase().replaceAll('_', ' '),
  };
}

function suiteChecks(suite: Suite): Check[] {
  const { id, app, workflowRun, createdAt, runs } = suite;
  const slug = app?.slug ?? (workflowRun ? ACTIONS : '(deleted)');
  const isActions = slug === ACTIONS;
  const workflowId = workflowRun?.workflow.databaseId;
  const source = {
    app: slug,
    appId: app?.databaseId ?? null,
    // All workflows share one app. Where GitHub hides which one ran, no other suite may stand in for this one.
    workflow: workflowRun?.workflow.resourcePath.split('/').at(-1) ?? (isActions ? `suite ${id}` : null),
    ...(workflowId && { workflowId }),
    event: workflowRun?.event ?? null,
    suite: id,
    triggeredAt: workflowRun ? createdAt : null,
  };
  const checks = runs.map((run): Check => {
    const { name, startedAt, completedAt, databaseId } = run;
    return { name, ...source, ...progressOf(run), startedAt, completedAt, sequence: databaseId ?? 0 };
  });
  // A workflow that could not start, or whose next jobs do not exist yet, shows only on its suite. Other apps
  // leave empty suites queued for ever.
  const whole = progressOf(suite);
  const isUnexplained =
    (whole.state === 'failure' || whole.state === 'running') && !checks.some(({ state }) => state === whole.state);
  const leavesItToRuns = suite.status === 'COMPLETED' && !suite.conclusion && runs.length > 0;
  const showsOnSuite = isUnexplained && !leavesItToRuns && (isActions || suite.conclusion === 'STARTUP_FAILURE');
  return showsOnSuite
    ? [...checks, { name: WHOLE_SUITE, ...source, ...whole, startedAt: null, completedAt: null }]
    : checks;
}

const WHOLE_SUITE = '(whole run)';

function markOwnJobs(checks: Check[], suites: readonly Suite[], ownJob: OwnJob | null): Check[] {
  if (!ownJob) return checks;
  const ownRun = suites.find(
    ({ workflowRun }) => workflowRun?.databaseId && String(workflowRun.databaseId) === ownJob.runId,
  );
  const own = checks.find(({ suite }) => suite === ownRun?.id);
  const inOwnWorkflow = ({ app, workflow, workflowId }: Check): boolean =>
    app === ACTIONS &&
    (own ? workflow === own.workflow && workflowId === own.workflowId : workflow === ownJob.workflowFile);
  const jobs = checks.filter((check) => inOwnWorkflow(check) && check.name !== WHOLE_SUITE);
  const runsNothingElse = jobs.length > 0 && jobs.every(({ name }) => ownJob.names.includes(name));
  return checks.map((check) =>
    inOwnWorkflow(check) && (runsNothingElse || ownJob.names.includes(check.name)) ? { ...check, own: true } : check,
  );
}

const Output = z.object({ output: z.object({ text: z.string().nullable() }) });

/** Output runs to 64 KB a check, so it is read only for the reviewers that report through it. */
async function withOutput({ http, repoPath }: GitHubApi, check: Check, { outputsOf }: CheckOptions): Promise<Check> {
  if (!outputsOf.has(check.app) || check.state === 'running' || !check.sequence) return check;
  return { ...check, output: (await http.get(`${repoPath}/check-runs/${check.sequence}`, Output)).output.text ?? '' };
}

/** A status shows its creator but not its app, so the app is looked up where a required check is pinned to one. */
export async function withAppIds(
  { http, restPath }: GitHubApi,
  checks: readonly Check[],
  required: readonly RequiredCheck[],
): Promise<Check[]> {
  const pinnedNames = required.flatMap(({ name, appId }) => (name && appId ? name.toLowerCase() : []));
  const identify = async (check: Check): Promise<Check> => {
    if (check.own || !check.app.endsWith('[bot]') || !pinnedNames.includes(check.name.toLowerCase())) return check;
    const path = `${restPath}/apps/${encodeURIComponent(check.app.replace('[bot]', ''))}`;
    return {
      ...check,
      appId: (await http.get(path, z.object({ id: z.int() })).catch(onStatus([403, 404], null)))?.id ?? null,
    };
  };
  return Promise.all(checks.map(identify));
}
