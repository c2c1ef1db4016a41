import { demand } from '../accounts.ts';
import { addStatus, combinedState, latestStatuses, logoless, retentionDays } from '../checks.ts';
import { findCommit } from '../commits.ts';
import { refuse, unmodelled } from '../errors.ts';
import type { Account, Commit, Site, Status } from '../state.ts';
import { type Call, notFound, paged, Reply, type Routes, userJson } from './call.ts';

const MAX_DESCRIPTION = 140;
const MAX_PER_CONTEXT = 1000;

/** An app with no logo of its own shows its owner's. */
function avatarOf(site: Site, account: Account) {
  const app = [...site.apps.values()].find(({ bot }) => bot === account);
  return `${site.url}/avatars/${app && !logoless.has(app) ? `in/${app.id}` : `u/${account.id}`}?v=4`;
}

function statusJson(site: Site, { id, context, state, description, targetUrl, creator, createdAt }: Status) {
  return {
    id,
    context,
    state,
    description,
    target_url: targetUrl,
    creator: { ...userJson(creator), avatar_url: avatarOf(site, creator) },
    created_at: createdAt,
    updated_at: createdAt,
  };
}

function commitAt({ repo, token }: Call, ref: string): Commit {
  demand(token, repo, 'statuses');
  return findCommit(repo, ref) ?? notFound();
}

const history = (call: Call, ref: string) =>
  paged(call, commitAt(call, ref).statuses.toReversed(), (status) => statusJson(call.site, status));

export const statusRoutes: Routes = {
  'GET /commits/*ref/statuses': history,
  'GET /statuses/*ref': history,
  'GET /commits/*ref/status'(call, ref) {
    const commit = commitAt(call, ref);
    const latest = latestStatuses(commit);
    const summary = { sha: commit.oid, state: combinedState(latest), total_count: latest.length };
    return paged(
      call,
      latest,
      (status) => ({ ...statusJson(call.site, status), creator: undefined }),
      (statuses) => ({ ...summary, statuses }),
    );
  },
  'GET /actions/runs/:id'({ repo, token }, id) {
    demand(token, repo, 'actions');
    const suite = [...repo.suites.values()].find(({ workflowRun }) => workflowRun?.id === Number(id)) ?? notFound();
    return { id: Number(id), run_attempt: suite.workflowRun.attempt, head_branch: suite.branch };
  },
  'GET /actions/runs'(call) {
    demand(call.token, call.repo, 'actions');
    const until = Date.parse(/^<=(.+)/.exec(call.query.created)?.[1] ?? unmodelled('that filter on workflow runs'));
    const runs = [...call.repo.suites.values()].filter(
      (each) => each.workflowRun && Date.parse(each.createdAt) <= until,
    );
    return paged(
      call,
      runs,
      ({ workflowRun }) => ({ id: workflowRun.id }),
      (page) => ({ total_count: runs.length, workflow_runs: page }),
    );
  },
  'GET /actions/workflows'(call) {
    demand(call.token, call.repo, 'actions');
    const all = [...call.repo.workflows.values()];
    return paged(
      call,
      all,
      ({ id, path }) => ({ id, path }),
      (workflows) => ({ total_count: all.length, workflows }),
    );
  },
  'GET /actions/permissions/artifact-and-log-retention'({ repo, token }) {
    demand(token, repo, 'administration');
    return { days: retentionDays.get(repo) ?? 90, maximum_allowed_days: 400 };
  },
  'GET /check-runs/:id'({ repo, token }, id) {
    demand(token, repo, 'checks');
    const isWanted = (run) => run.id === Number(id);
    const suite = [...repo.suites.values()].find(({ runs }) => runs.some(isWanted)) ?? notFound();
    const { name, status, conclusion, startedAt, completedAt, title, summary, text } = suite.runs.find(isWanted);
    return {
      id: Number(id),
      name,
      head_sha: suite.commit.oid,
      status: status.toLowerCase(),
      conclusion: conclusion?.toLowerCase() ?? null,
      started_at: startedAt,
      completed_at: completedAt,
      output: { title, summary, text },
      check_suite: { id: suite.id },
      app: suite.app && { id: suite.app.id, slug: suite.app.slug },
    };
  },
  'POST /statuses/:sha'({ repo, token, body }, sha) {
    demand(token, repo, 'statuses', 'write');
    const commit = repo.commits.get(sha) ?? refuse(422, `No commit found for SHA: ${sha}`);
    const { context = 'default', state, description = null, target_url: targetUrl = null } = body;
    const invalid = (why: string) => refuse(422, `Validation Failed: ${why}`);
    if (!['error', 'failure', 'pending', 'success'].includes(state)) invalid('state is not included in the list');
    if (/[\u{10000}-\u{10ffff}]/u.test(description)) invalid("description doesn't accept 4-byte Unicode");
    if (description?.length > MAX_DESCRIPTION) invalid('description is too long (maximum is 140 characters)');
    if (targetUrl && !/^https?:\/\//.test(targetUrl)) invalid('target_url must use http(s) scheme');
    if (commit.statuses.filter((status) => status.context === context).length >= MAX_PER_CONTEXT)
      invalid('This SHA and context has reached the maximum number of statuses.');
    return new Reply(
      201,
      statusJson(repo.site, addStatus(repo, commit, token.account, { context, state, description, targetUrl })),
    );
  },
};
