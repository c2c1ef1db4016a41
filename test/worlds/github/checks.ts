import { ACTIONS, accountOf, appOf, type Who } from './accounts.ts';
import { type App, type Commit, nextId, type Repo, type Run, type Status, type Suite } from './state.ts';

/** `running`, `queued`, `waiting`, or a conclusion such as `success`, `neutral` or `timed_out`. */
export type RunState = string;

export type SuiteOptions = {
  /** An app's slug. Without one, the suite is a run of an Actions workflow. */
  app?: string;
  /** The workflow's name, `CI` by default. Workflows are told apart by `path`, which defaults from it. */
  workflow?: string;
  path?: string;
  event?: string;
  runs?: Record<string, RunState>;
  /** Further jobs of the same attempt, started in this order. They may share a name, as a matrix's can. */
  jobs?: [name: string, state: RunState][];
  /** The branch that it ran for, where that is not the pull request's. */
  branch?: string;
  /** Makes the app one that GitHub will not name. */
  isPrivate?: boolean;
  /** The suite's own state, where no run gives it: `startup_failure`, or `action_required` while it awaits approval. */
  state?: RunState;
  createdAt?: string;
};

const UNFINISHED = {
  running: 'IN_PROGRESS',
  queued: 'QUEUED',
  waiting: 'WAITING',
  pending: 'PENDING',
  requested: 'REQUESTED',
};
const WORST_FIRST = ['ACTION_REQUIRED', 'CANCELLED', 'TIMED_OUT', 'FAILURE', 'STALE', 'SUCCESS', 'NEUTRAL', 'SKIPPED'];

function outcomeOf(state: RunState) {
  const status = UNFINISHED[state] ?? 'COMPLETED';
  return { status, conclusion: status === 'COMPLETED' ? state.toUpperCase() : null };
}

function newWorkflowRun(repo: Repo, { workflow: name = 'CI', event = 'pull_request', ...options }: SuiteOptions) {
  const path = options.path ?? `.github/workflows/${name.toLowerCase().replaceAll(/\W+/g, '-')}.yml`;
  if (!repo.workflows.has(path)) repo.workflows.set(path, { id: nextId(repo.site), name, path, runs: 0 });
  const workflow = repo.workflows.get(path);
  return { id: nextId(repo.site), workflow, event, number: ++workflow.runs, attempt: 1 };
}

export function addSuite(repo: Repo, commit: Commit, options: SuiteOptions = {}): Suite {
  const createdAt = options.createdAt ?? repo.clock.tick();
  const suite: Suite = {
    id: nextId(repo.site),
    commit,
    app: appOf(repo.site, options.app ?? ACTIONS),
    createdAt,
    updatedAt: createdAt,
    ...outcomeOf('queued'),
    workflowRun: options.app && options.app !== ACTIONS ? null : newWorkflowRun(repo, options),
    runs: [],
    branch: options.branch ?? commit.pulls[0]?.branch ?? null,
  };
  if (options.isPrivate) suite.app.isPrivate = true;
  commit.suites.push(suite);
  repo.suites.set(suite.id, suite);
  if (options.runs) reportRuns(repo, suite, options.runs);
  for (const [name, state] of options.jobs ?? []) {
    const [now, outcome] = [repo.clock.tick(), outcomeOf(state)];
    suite.runs.push({ ...newRun(repo, name, now), ...outcome, completedAt: endOf(outcome, now) });
    conclude(suite, suite.runs, now);
  }
  return Object.assign(suite, options.state && outcomeOf(options.state));
}

export const latestRuns = (suite: Suite) => new Map(suite.runs.map((run) => [run.name, run]));

/** An unfinished run of the same name is updated in place; a finished one is run again, as a new attempt. */
export function reportRuns(
  repo: Repo,
  suite: Suite,
  states: Record<string, RunState>,
  fields: Partial<Run> = {},
): Run[] {
  const now = repo.clock.tick();
  const latest = latestRuns(suite);
  const isRerun = Object.keys(states).some((name) => latest.get(name)?.status === 'COMPLETED');
  if (isRerun && suite.workflowRun) suite.workflowRun.attempt++;
  const runs = Object.entries(states).map(([name, state]) => {
    if ((latest.get(name)?.status ?? 'COMPLETED') === 'COMPLETED') {
      latest.set(name, newRun(repo, name, now));
      suite.runs.push(latest.get(name));
    }
    const outcome = outcomeOf(state);
    return Object.assign(latest.get(name), outcome, { completedAt: endOf(outcome, now) }, fields);
  });
  conclude(suite, [...latest.values()], now);
  return runs;
}

function newRun(repo: Repo, name: string, startedAt: string): Run {
  const blank = { completedAt: null, title: null, summary: null, text: null, detailsUrl: null };
  return { id: nextId(repo.site), name, ...outcomeOf('queued'), startedAt, ...blank };
}

/** In recorded answers, a skipped job ends before it starts. */
function endOf({ conclusion }: { conclusion: string | null }, now: string) {
  return conclusion === 'SKIPPED' ? new Date(Date.parse(now) - 1000).toISOString() : conclusion && now;
}

function conclude(suite: Suite, jobs: Run[], now: string) {
  const conclusions = new Set(jobs.map((run) => run.conclusion));
  const unfinished = jobs.every(({ status }) => status === 'QUEUED') ? 'queued' : 'running';
  const state = conclusions.has(null) ? unfinished : (WORST_FIRST.find((each) => conclusions.has(each)) ?? 'queued');
  Object.assign(suite, outcomeOf(state), { updatedAt: now });
}

/** The run of the `CI` workflow that the commit's push started. */
export function ciSuite(repo: Repo, commit: Commit): Suite {
  const event = repo.queue.some(({ group }) => group?.head === commit) ? 'merge_group' : 'pull_request';
  const isCi = ({ workflowRun }: Suite) => workflowRun?.workflow.name === 'CI' && workflowRun.event === event;
  return commit.suites.findLast(isCi) ?? addSuite(repo, commit, { event, createdAt: commit.pushedAt });
}

export function addStatus(
  repo: Repo,
  commit: Commit,
  by: Who,
  fields: Pick<Status, 'context' | 'state'> & Partial<Status>,
) {
  const made = { id: nextId(repo.site), creator: accountOf(repo.site, by), createdAt: repo.clock.tick() };
  const status: Status = { description: null, targetUrl: null, ...made, ...fields };
  commit.statuses.push(status);
  return status;
}

/** Contexts ignore case. */
export function latestStatuses(commit: Commit): Status[] {
  return [...new Map(commit.statuses.map((status) => [status.context.toLowerCase(), status])).values()];
}

export function combinedState(statuses: Status[]): string {
  const states = new Set(statuses.map((status) => status.state));
  if (states.has('failure') || states.has('error')) return 'failure';
  return states.has('pending') || states.size === 0 ? 'pending' : 'success';
}

export const logoless = new WeakSet<App>();
export const retentionDays = new WeakMap<Repo, number>();

/** Sets the repository's retention, and deletes the suites and statuses that are older. */
export function keepChecksFor(repo: Repo, days: number) {
  retentionDays.set(repo, days);
  const isKept = ({ createdAt }) => Date.now() - Date.parse(createdAt) <= days * 86_400_000;
  for (const [id, suite] of repo.suites) if (!isKept(suite)) repo.suites.delete(id);
  for (const commit of repo.commits.values())
    Object.assign(commit, { suites: commit.suites.filter(isKept), statuses: commit.statuses.filter(isKept) });
}
