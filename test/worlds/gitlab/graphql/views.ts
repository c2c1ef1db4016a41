// What the token may not see is null, with no error.
import { posix } from 'node:path';
import { hunkOf } from '../../github/git/diff.ts';
import { entryAt, isTree } from '../../github/git/tree.ts';
import { isDraft, urlOf } from '../merge-requests.ts';
import { headPipelineOf, statusOf } from '../pipelines.ts';
import { changesOf, findCommit } from '../repository.ts';
import {
  type Commit,
  canRead,
  type Job,
  type MergeRequest,
  type Note,
  type Pipeline,
  type Project,
  type Site,
  type User,
  versionOf,
} from '../state.ts';

const gid = (type: string, id: number) => `gid://gitlab/${type}/${id}`;
/** GraphQL's times are in whole seconds, where REST's have milliseconds. */
const time = (at?: string | null) => at?.replace(/\.\d+/, '') ?? null;

function connection<T>(items: T[], view: (item: T) => unknown) {
  return ({ first = 100, after }: { first?: number; after?: string }) => {
    const start = after ? Number(atob(after)) : 0;
    const end = start + Math.min(first, 100);
    return {
      count: items.length,
      nodes: items.slice(start, end).map(view),
      pageInfo: { hasNextPage: end < items.length, endCursor: start < items.length ? btoa(String(end)) : null },
    };
  };
}

const userView = ({ id, username, bot, publicEmail }: User) => ({ id: gid('User', id), username, bot, publicEmail });

export function queryView(site: Site, viewer: User) {
  return {
    currentUser: userView(viewer),
    project: ({ fullPath }) => projectView(site.projects.get(fullPath.toLowerCase()), viewer),
  };
}

function projectView(project: Project | undefined, viewer: User) {
  if (!canRead(project, viewer)) return null;
  return {
    id: gid('Project', project.id),
    fullPath: project.path,
    mergeRequest: ({ iid }) => requestView(project.mergeRequests[Number(iid) - 1], viewer),
    mergeRequests({ state, sourceBranches, ...paging }) {
      const isWanted = (each: MergeRequest) =>
        (state ?? each.state) === each.state && (sourceBranches?.includes(each.branch) ?? true);
      return connection(project.mergeRequests.filter(isWanted).reverse(), (each) => requestView(each, viewer))(paging);
    },
    pipeline: ({ iid }) => pipelineView(project.pipelines[Number(iid) - 1], viewer),
    repository: {
      /** A folder that is not there is empty. */
      tree({ path = '', ref = 'HEAD' }) {
        const root = findCommit(project, ref)?.tree;
        const folder = root && (path ? entryAt(root, path) : root);
        const names = folder && isTree(folder) ? [...folder].filter(([, entry]) => !isTree(entry)) : [];
        return { blobs: connection(names.map(([name]) => name).sort(), (name) => ({ path: posix.join(path, name) })) };
      },
      blobs({ paths, ref = 'HEAD', ...paging }) {
        const tree = findCommit(project, ref)?.tree ?? new Map();
        const files = paths
          .map((path) => ({ path, file: entryAt(tree, path) }))
          .filter(({ file }) => file && !isTree(file));
        return connection(files, ({ path, file }) => ({
          path,
          oid: file.oid,
          mode: file.mode,
          rawSize: Buffer.byteLength(file.content),
        }))(paging);
      },
    },
  };
}

function requestView(request: MergeRequest | undefined, viewer: User) {
  if (!request) return null;
  const version = versionOf(request);
  const plain = version.commits.filter(({ parents }) => parents.length < 2);
  return {
    iid: String(request.iid),
    title: request.title,
    webUrl: urlOf(request),
    state: request.state,
    draft: isDraft(request),
    createdAt: time(request.createdAt),
    author: userView(request.author),
    sourceBranch: request.branch,
    targetBranch: request.base,
    sourceProjectId: request.source.id,
    targetProjectId: request.project.id,
    diffHeadSha: version.head.oid,
    // These come from git, so no limit on stored diffs cuts them short.
    diffStats: () => changesOf(version).map((change) => ({ path: change.path, ...hunkOf(change) })),
    commitCount: version.commits.length,
    userNotesCount: request.notes.filter(({ system }) => !system).length,
    resolvableDiscussionsCount: request.notes.filter(({ id, thread }) => thread?.id === id).length,
    resolvedDiscussionsCount: request.notes.filter(({ id, thread, resolvedBy }) => thread?.id === id && resolvedBy)
      .length,
    headPipeline: () => pipelineView(headPipelineOf(request), viewer),
    commits: connection(version.commits, commitView),
    committers: connection([...new Set(plain.map(({ committer }) => committer))], userView),
    approvedBy: connection([...request.approvals.keys()], userView),
    reviewers: connection([...request.reviewers], ([user, reviewState]) => ({
      ...userView(user),
      mergeRequestInteraction: { reviewState },
    })),
    labels: connection([...request.labels], ({ id, title, updatedAt }) => ({
      id: gid('ProjectLabel', id),
      title,
      updatedAt: time(updatedAt),
    })),
    notes: connection(request.notes, noteView),
  };
}

function noteView({ id, system, body, author, createdAt, updatedAt, editedAt, editor, thread, resolvedBy }: Note) {
  return {
    id: gid(thread ? (thread.path ? 'DiffNote' : 'DiscussionNote') : 'Note', id),
    system,
    body,
    author: userView(author),
    createdAt: time(createdAt),
    // With no edit, it gives the last time that anything touched the note.
    lastEditedAt: time(editedAt ?? updatedAt),
    lastEditedBy: editor && userView(editor),
    discussion: { id: gid('Discussion', thread?.id ?? id) },
    position: thread?.path ? { filePath: thread.path } : null,
    resolvable: thread !== undefined,
    resolved: resolvedBy !== undefined,
    resolvedBy: resolvedBy && userView(resolvedBy),
  };
}

function commitView({ oid, message, author, committer, signature }: Commit) {
  return {
    sha: oid,
    message,
    author: userView(author),
    authorEmail: author.email,
    committerEmail: committer.email,
    signature: signature && {
      __typename: 'SshSignature',
      verificationStatus: signature.status,
      user: signature.status === 'VERIFIED_SYSTEM' ? null : userView(signature.user),
    },
  };
}

function pipelineView(pipeline: Pipeline | undefined, viewer: User) {
  if (!canRead(pipeline?.project, viewer)) return null;
  return {
    id: gid('Ci::Pipeline', pipeline.id),
    iid: String(pipeline.iid),
    sha: pipeline.commit.oid,
    status: statusOf(pipeline).toUpperCase(),
    project: () => projectView(pipeline.project, viewer),
    jobs: ({ retried, ...paging }) =>
      connection(pipeline.jobs.filter((job) => retried === undefined || job.retried === retried).reverse(), (job) =>
        jobView(pipeline.project, job, viewer),
      )(paging),
  };
}

function jobView(project: Project, job: Job, viewer: User) {
  return {
    ...job,
    id: gid(job.type, job.id),
    kind: job.type === 'Ci::Bridge' ? 'BRIDGE' : 'BUILD',
    status: job.status.toUpperCase(),
    createdAt: time(job.createdAt),
    startedAt: time(job.startedAt),
    finishedAt: time(job.finishedAt),
    webPath: job.type === 'Ci::Bridge' ? null : `/${project.path}/-/jobs/${job.id}`,
    downstreamPipeline: () => pipelineView(job.downstream, viewer),
  };
}
