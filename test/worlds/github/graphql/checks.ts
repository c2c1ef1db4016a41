import { combinedState, latestRuns, latestStatuses } from '../checks.ts';
import type { Commit, Repo, Run, Status, Suite } from '../state.ts';
import { connection } from './connection.ts';
import { commitView } from './git.ts';
import { actorView, appView } from './people.ts';

function runView(repo: Repo, suite: Suite, run: Run) {
  const url = `${repo.url}/runs/${run.id}`;
  const jobUrl = suite.workflowRun && `${repo.url}/actions/runs/${suite.workflowRun.id}/job/${run.id}`;
  return {
    ...run,
    __typename: 'CheckRun',
    id: `CR_${repo.id}_${suite.id}_${run.id}`,
    databaseId: run.id,
    url,
    permalink: url,
    detailsUrl: run.detailsUrl ?? jobUrl,
    externalId: null,
    checkSuite: () => suiteView(repo, suite),
  };
}

function workflowRunView(repo: Repo, { workflowRun, createdAt, updatedAt }: Suite) {
  const { id, event, number, attempt, workflow } = workflowRun;
  const workflowUrl = `${repo.url}/actions/workflows/${workflow.path.split('/').at(-1)}`;
  return {
    id: `WFR_${id}`,
    databaseId: id,
    event,
    runNumber: number,
    runAttempt: attempt,
    createdAt,
    updatedAt,
    url: `${repo.url}/actions/runs/${id}`,
    file: { path: workflow.path, repositoryName: `${repo.owner}/${repo.name}` },
    workflow: {
      id: `W_${workflow.id}`,
      databaseId: workflow.id,
      name: workflow.name,
      url: workflowUrl,
      resourcePath: workflowUrl.slice(repo.site.url.length),
    },
  };
}

export function suiteView(repo: Repo, suite: Suite) {
  return {
    __typename: 'CheckSuite',
    id: `CS_${repo.id}_${suite.id}`,
    databaseId: suite.id,
    url: `${repo.url}/commit/${suite.commit.oid}/checks?check_suite_id=${suite.id}`,
    createdAt: suite.createdAt,
    updatedAt: suite.updatedAt,
    status: suite.status,
    conclusion: suite.conclusion,
    app: appView(suite.app),
    commit: () => commitView(repo, suite.commit),
    workflowRun: () => suite.workflowRun && workflowRunView(repo, suite),
    checkRuns(args) {
      const { checkType, checkName, appId, status, statuses = status && [status], conclusions } = args.filterBy ?? {};
      const runs = (checkType === 'ALL' ? suite.runs : [...latestRuns(suite).values()])
        .filter((run) => (!checkName || run.name === checkName) && (!appId || suite.app?.id === appId))
        .filter((run) => (statuses?.includes(run.status) ?? true) && (conclusions?.includes(run.conclusion) ?? true));
      return connection(runs, args, (run) => runView(repo, suite, run), { handled: ['filterBy'] });
    },
  };
}

export function suitesOf(repo: Repo, commit: Commit, args) {
  const { appId, checkName } = args.filterBy ?? {};
  const suites = commit.suites
    .filter((suite) => !appId || suite.app?.id === appId)
    .filter((suite) => !checkName || suite.runs.some((run) => run.name === checkName));
  return connection(suites, args, (suite) => suiteView(repo, suite), { handled: ['filterBy'] });
}

function contextView(status: Status) {
  const { id, state, creator, createdAt } = status;
  const shown = { id: `SC_${id}`, state: state.toUpperCase(), creator: actorView(creator), updatedAt: createdAt };
  return { ...status, ...shown, __typename: 'StatusContext' };
}

/** Null where the commit has no status. */
export function statusView(commit: Commit) {
  const statuses = latestStatuses(commit);
  if (statuses.length === 0) return null;
  return {
    state: combinedState(statuses).toUpperCase(),
    contexts: statuses.map(contextView),
    context: ({ name }) =>
      statuses.map(contextView).find(({ context }) => context.toLowerCase() === name.toLowerCase()),
  };
}
