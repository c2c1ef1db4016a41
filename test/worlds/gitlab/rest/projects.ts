import { diff } from '../../github/git/diff.ts';
import { compare, historyOf } from '../../github/git/graph.ts';
import { entryAt, isTree } from '../../github/git/tree.ts';
import { moveBranch } from '../merge-requests.ts';
import { pipelinesAt, postStatus } from '../pipelines.ts';
import { findCommit, protectionsOf } from '../repository.ts';
import { type Commit, type MergeRequest, type Project, ROLES, refuse, roleOf, versionOf } from '../state.ts';
import { found, type ProjectCall, paged, Reply } from './call.ts';
import {
  commitView,
  diffView,
  listedRequestView,
  pipelineView,
  projectView,
  statusView,
  time,
  userView,
} from './entities.ts';

const LEVELS = { 0: 'No one', 30: 'Developers + Maintainers', 40: 'Maintainers' };

const commitAt = (project: Project, ref: string) => found(findCommit(project, ref), 'Commit');

/** Below `/projects/:id`. */
export const PROJECT_ROUTES: Record<string, (call: ProjectCall, ...parts: string[]) => unknown> = {
  'GET ': ({ project, token }) => projectView(project, token.user),
  /** Only pushes, newest first. */
  'GET /events': (call) =>
    paged(call, (call.project.pushes ?? []).toReversed(), ({ branch, before, after, by }) => ({
      author_username: by.username,
      push_data: { ref_type: 'branch', ref: branch, commit_from: before?.oid ?? null, commit_to: after?.oid ?? null },
    })),
  'GET /members': listMembers,
  'GET /members/all': listMembers,
  /** Tests set `approvalRules` in the API's own shape. */
  'GET /approval_rules': (call) =>
    call.project.settings.tier === 'free'
      ? refuse(404, '404 Not Found')
      : paged(call, call.project.approvalRules ?? [], (rule) => rule),
  'GET /protected_branches'(call) {
    if (roleOf(call.project, call.token.user) < ROLES[call.project.settings.protectionReaders])
      refuse(403, '403 Forbidden');
    const levels = (list: number[]) =>
      list.map((level) => ({ access_level: level, access_level_description: LEVELS[level] }));
    return paged(call, call.project.protectedBranches, ({ name, push, merge, allowForcePush }) => ({
      name,
      push_access_levels: levels(push),
      merge_access_levels: levels(merge),
      allow_force_push: allowForcePush,
    }));
  },
  'GET /repository/files/:path'({ project, query }, path) {
    const { commit, file } = fileAt(project, path, query.ref ?? refuse(400, 'ref is missing'));
    return {
      file_path: path,
      size: Buffer.byteLength(file.content),
      encoding: 'base64',
      content: Buffer.from(file.content).toString('base64'),
      ref: query.ref,
      blob_id: file.oid,
      commit_id: commit.oid,
    };
  },
  'GET /repository/files/:path/raw': ({ project, query }, path) =>
    new Reply(200, fileAt(project, path, query.ref ?? 'HEAD').file.content, { 'content-type': 'text/plain' }),
  'GET /repository/branches': (call) =>
    paged(call, [...call.project.branches.keys()].sort(), (name) => branchView(call.project, name)),
  'GET /repository/branches/:name': ({ project }, name) => branchView(project, name),
  /** It takes no expected commit. */
  'DELETE /repository/branches/:name'({ project, token }, name) {
    const { protected: isProtected, default: isDefault } = branchView(project, name);
    if (isDefault || roleOf(project, token.user) < (isProtected ? ROLES.maintainer : ROLES.developer))
      refuse(403, '403 Forbidden');
    moveBranch(project, name, undefined, token.user);
    return new Reply(204);
  },
  'GET /repository/compare'({ project, query }) {
    const [from, to] = [commitAt(project, query.from), commitAt(project, query.to)];
    const { mergeBase, ahead } = compare(from, to);
    const changes = diff((query.straight === 'true' ? from : mergeBase).tree, to.tree);
    return {
      commit: ahead.length > 0 ? commitView(to) : null,
      commits: ahead.map(commitView),
      diffs: changes.slice(0, project.settings.maxDiffFiles).map((change) => diffView(project, change)),
      compare_timeout: changes.length > project.settings.maxDiffFiles,
      compare_same_ref: from === to,
    };
  },
  'GET /repository/merge_base'({ project, url }) {
    const [one, other] = url.searchParams.getAll('refs[]').map((ref) => commitAt(project, ref));
    return commitView(compare(one, other).mergeBase);
  },
  'GET /repository/commits'(call) {
    const { ref_name = 'HEAD', since, first_parent } = call.query;
    const tip = commitAt(call.project, ref_name);
    const commits = first_parent === 'true' ? firstParents(tip) : historyOf(tip);
    return paged(
      call,
      commits.filter(({ date }) => !since || time(date) >= time(since)),
      commitView,
    );
  },
  'GET /repository/commits/:ref': ({ project }, ref) => commitView(commitAt(project, ref)),
  'GET /repository/commits/:sha/merge_requests'(call, sha) {
    const commit = commitAt(call.project, sha);
    const brought = (request: MergeRequest) =>
      [request.merged?.commit, request.merged?.squash, ...versionOf(request).commits].includes(commit);
    return paged(call, call.project.mergeRequests.filter(brought), listedRequestView);
  },
  'GET /pipelines': (call) =>
    paged(call, pipelinesAt(call.project, commitAt(call.project, call.query.sha)).toReversed(), pipelineView),
  /** Jobs count as statuses too, but not those of child pipelines. */
  'GET /repository/commits/:sha/statuses'(call, sha) {
    const { all, stage, name } = call.query;
    const rows = pipelinesAt(call.project, commitAt(call.project, sha))
      .flatMap((pipeline) => pipeline.jobs.map((job) => ({ pipeline, job })))
      .filter(({ job }) => (all === 'true' || !job.retried) && (!stage || job.stage === stage))
      .filter(({ job }) => !name || job.name === name)
      .sort((a, b) => a.job.id - b.job.id);
    return paged(call, rows, ({ pipeline, job }) => statusView(pipeline, job));
  },
  'POST /statuses/:sha'({ project, token, body }, sha) {
    const { pipeline, job } = postStatus(project, token.user, commitAt(project, sha), body);
    return new Reply(201, statusView(pipeline, job));
  },
};

function fileAt(project: Project, path: string, ref: string) {
  const commit = commitAt(project, ref);
  const file = entryAt(commit.tree, path);
  return !file || isTree(file) ? refuse(404, '404 File Not Found') : { commit, file };
}

function listMembers(call: ProjectCall) {
  const ids = call.url.searchParams.getAll('user_ids[]').map(Number);
  const members = [...call.project.roles].filter(
    ([user, level]) => level > 0 && (ids.length === 0 || ids.includes(user.id)),
  );
  return paged(call, members, ([user, level]) => ({
    ...userView(user),
    access_level: level,
    created_at: time(call.project.joined.get(user) ?? '2020-01-01'),
  }));
}

function branchView(project: Project, name: string) {
  return {
    name,
    commit: commitView(found(project.branches.get(name), 'Branch')),
    merged:
      name !== project.defaultBranch && compare(commitAt(project, 'HEAD'), commitAt(project, name)).ahead.length === 0,
    protected: protectionsOf(project, name).length > 0,
    default: name === project.defaultBranch,
  };
}

function firstParents(tip: Commit): Commit[] {
  const line = [];
  for (let commit = tip; commit; commit = commit.parents[0]) line.push(commit);
  return line;
}
