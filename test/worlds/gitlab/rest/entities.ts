// The JSON of GitLab's REST entities, cut down to the fields that say something about a merge.
import { type FileChange, hunkOf } from '../../github/git/diff.ts';
import { isBinary } from '../../github/git/tree.ts';
import { carOf, isDraft, urlOf } from '../merge-requests.ts';
import { canMerge, hasConflict, isEmpty, mergeStatusOf, squashes } from '../merging.ts';
import { headPipelineOf, statusOf } from '../pipelines.ts';
import { changesOf, patchIdOf } from '../repository.ts';
import {
  type Commit,
  type Job,
  type MergeRequest,
  type Pipeline,
  type Project,
  roleOf,
  type User,
  type Version,
  versionOf,
} from '../state.ts';

export const time = (at?: string | null) => (at ? new Date(at).toISOString() : null);

/** It does not say whether the account is a bot. */
export const userView = ({ id, username }: User) => ({ id, username, name: username, state: 'active' });

export function projectView(project: Project, user: User) {
  const { id, path, url, defaultBranch, settings } = project;
  return {
    id,
    path_with_namespace: path,
    web_url: url,
    default_branch: defaultBranch,
    merge_method: settings.mergeMethod,
    squash_option: settings.squash,
    only_allow_merge_if_pipeline_succeeds: settings.pipelinesMustSucceed,
    allow_merge_on_skipped_pipeline: null,
    ci_config_path: '',
    permissions: { project_access: { access_level: roleOf(project, user) }, group_access: null },
    ...(settings.tier !== 'free' && {
      merge_pipelines_enabled: settings.trains,
      merge_trains_enabled: settings.trains,
      only_allow_merge_if_all_status_checks_passed: settings.statusChecksMustSucceed,
    }),
  };
}

export function commitView({ oid, parents, message, author, committer, date }: Commit) {
  return {
    id: oid,
    parent_ids: parents.map((parent) => parent.oid),
    title: message.split('\n')[0],
    message,
    author_email: author.email,
    committer_email: committer.email,
    committed_date: time(date),
  };
}

export function diffView({ settings }: Project, change: FileChange) {
  const { path, previousPath, before, after } = change;
  const { patch } = hunkOf(change);
  const isChangedBinary = before?.oid !== after?.oid && (isBinary(before) || isBinary(after));
  const text = patch ? `${patch}\n` : isChangedBinary ? `Binary files a/${path} and b/${path} differ\n` : '';
  const tooLarge = text.length > settings.maxPatchBytes;
  return {
    diff: tooLarge ? '' : text,
    collapsed: false,
    too_large: tooLarge,
    new_path: path,
    old_path: previousPath ?? path,
    a_mode: before?.mode ?? '0',
    b_mode: after?.mode ?? '0',
    new_file: !before,
    renamed_file: previousPath !== undefined,
    deleted_file: !after,
  };
}

/** Past the limit, the other files are not stored at all. */
export const storedDiffs = (project: Project, version: Version) =>
  changesOf(version).slice(0, project.settings.maxDiffFiles);

export function versionView({ settings }: Project, version: Version) {
  const count = changesOf(version).length;
  const overflows = count > settings.maxDiffFiles;
  return {
    id: version.id,
    head_commit_sha: version.head.oid,
    base_commit_sha: version.base.oid,
    start_commit_sha: version.start.oid,
    created_at: time(version.createdAt),
    state: overflows ? 'overflow' : count > 0 ? 'collected' : 'empty',
    real_size: overflows ? `${settings.maxDiffFiles}+` : count > 0 ? String(count) : null,
    patch_id_sha: patchIdOf(version),
  };
}

export function pipelineView(pipeline: Pipeline) {
  const { id, iid, project, commit, ref, source, createdAt } = pipeline;
  return {
    id,
    iid,
    project_id: project.id,
    sha: commit.oid,
    ref,
    status: statusOf(pipeline),
    source,
    created_at: time(createdAt),
    web_url: `${project.url}/-/pipelines/${id}`,
  };
}

export function statusView(pipeline: Pipeline, job: Job) {
  return {
    id: job.id,
    sha: pipeline.commit.oid,
    ref: pipeline.ref,
    status: job.status,
    name: job.name,
    target_url: job.targetUrl ?? null,
    description: job.description ?? null,
    created_at: time(job.createdAt),
    started_at: time(job.startedAt),
    finished_at: time(job.finishedAt),
    allow_failure: job.allowFailure,
    pipeline_id: pipeline.id,
    author: userView(job.user),
  };
}

export function listedRequestView(request: MergeRequest) {
  const { id, iid, project, source, title, state, merged } = request;
  const status = request.checksLeft && request.state === 'opened' ? 'checking' : mergeStatusOf(request);
  const isChecked = !['checking', 'unchecked', 'preparing'].includes(status);
  // `has_conflicts` only means that it cannot be merged.
  const conflicts = isChecked && (hasConflict(request) || isEmpty(request));
  return {
    id,
    iid,
    project_id: project.id,
    source_project_id: source.id,
    target_project_id: project.id,
    title,
    state,
    draft: isDraft(request),
    web_url: urlOf(request),
    author: userView(request.author),
    source_branch: request.branch,
    target_branch: request.base,
    sha: versionOf(request).head.oid,
    labels: [...request.labels].map((label) => label.title),
    created_at: time(request.createdAt),
    updated_at: time(request.updatedAt),
    merged_at: time(merged?.at),
    merge_user: merged ? userView(merged.by) : carOf(request) ? userView(carOf(request).user) : null,
    merge_commit_sha: merged?.commit?.oid ?? null,
    squash_commit_sha: merged?.squash?.oid ?? null,
    squash_on_merge: squashes(request),
    merge_when_pipeline_succeeds: carOf(request) !== undefined,
    merge_status: isChecked ? (conflicts ? 'cannot_be_merged' : 'can_be_merged') : 'checking',
    detailed_merge_status: status,
    has_conflicts: conflicts,
  };
}

export function requestView(request: MergeRequest, user: User) {
  const version = versionOf(request);
  const pipeline = headPipelineOf(request);
  return {
    ...listedRequestView(request),
    changes_count: versionView(request.project, version).real_size,
    diff_refs: { base_sha: version.base.oid, head_sha: version.head.oid, start_sha: version.start.oid },
    ...(request.project.settings.showsPipelines && { head_pipeline: pipeline ? pipelineView(pipeline) : null }),
    merge_error: request.mergeError ?? null,
    user: { can_merge: canMerge(request, user) },
  };
}
