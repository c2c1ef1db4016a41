import { compare } from '../github/git/graph.ts';
import type { Files } from '../world.ts';
import { type CommitOptions, commitFiles, createProject, patchIdOf } from './repository.ts';
import { type Commit, type MergeRequest, type Note, nextId, type Project, type User, userOf } from './state.ts';

export type OpenOptions = CommitOptions & {
  base?: string;
  branch?: string;
  title?: string;
  draft?: boolean;
  fork?: boolean;
};

export const urlOf = ({ project, iid }: MergeRequest) => `${project.url}/-/merge_requests/${iid}`;
export const isDraft = ({ title }: MergeRequest) => title.startsWith('Draft:');

export function touch(request: MergeRequest): string {
  request.updatedAt = request.project.clock.tick();
  return request.updatedAt;
}

export function openMergeRequest(project: Project, files: Files, options: OpenOptions = {}): MergeRequest {
  const { site } = project;
  const iid = project.mergeRequests.length + 1;
  const { by = 'coder', base = project.defaultBranch, branch = `change-${iid}`, title = `Change ${iid}` } = options;
  const source = options.fork ? createProject(site, `${by}/fork-${nextId(site)}`, project) : project;
  const start = source.branches.get(branch) ?? project.branches.get(base);
  if (files) {
    const after = commitFiles(source, start, files, { ...options, by });
    (source.pushes ??= []).push({ branch, before: source.branches.get(branch), after, by: userOf(site, by) });
    source.branches.set(branch, after);
  }
  const createdAt = project.clock.tick();
  const request: MergeRequest = {
    id: nextId(site),
    iid,
    project,
    source,
    branch,
    base,
    title: options.draft ? `Draft: ${title}` : title,
    author: userOf(site, by),
    state: 'opened',
    createdAt,
    updatedAt: createdAt,
    versions: [],
    notes: [],
    approvals: new Map(),
    reviewers: new Map(),
    labels: new Set(),
    labelEvents: [],
    statusResponses: new Map(),
  };
  project.mergeRequests.push(request);
  addVersion(request);
  return request;
}

/** Any new version takes the merge request off its train. */
export function addVersion(request: MergeRequest) {
  const { project, source, branch, base } = request;
  const [start, head] = [project.branches.get(base), source.branches.get(branch)];
  const { mergeBase, ahead } = compare(start, head);
  const id = nextId(project.site);
  request.versions.push({ id, head, start, base: mergeBase, commits: ahead.toReversed(), createdAt: touch(request) });
  leaveTrain(request);
}

export const carOf = (request: MergeRequest) =>
  request.project.cars.find((car) => car.mergeRequest === request && car.status !== 'merged');

export const trainOf = (project: Project, base: string) =>
  project.cars.filter((car) => car.mergeRequest.base === base && car.status !== 'merged');

/** The cars behind it must be built again. */
export function leaveTrain(request: MergeRequest) {
  const car = carOf(request);
  if (!car) return;
  for (const other of trainOf(request.project, request.base))
    if (other.id > car.id && other.status === 'fresh') other.status = 'stale';
  request.project.cars.splice(request.project.cars.indexOf(car), 1);
}

/** Moves or deletes a branch, and does what GitLab's workers then do to the merge requests that come from it. */
export function moveBranch(project: Project, branch: string, commit: Commit | undefined, by: User) {
  (project.pushes ??= []).push({ branch, before: project.branches.get(branch), after: commit, by });
  if (commit) project.branches.set(branch, commit);
  else project.branches.delete(branch);
  for (const request of project.mergeRequests)
    if (request.base === branch && request.state === 'opened') request.checksLeft = 1;
  for (const target of project.site.projects.values()) {
    for (const request of target.mergeRequests) {
      if (request.source !== project || request.branch !== branch || request.state !== 'opened') continue;
      if (commit) notePush(request, by);
      else close(request);
    }
  }
}

function notePush(request: MergeRequest, by: User) {
  addVersion(request);
  addNote(request, by, 'added 1 commit', { system: true });
  const [before, after] = request.versions.slice(-2);
  if (!request.project.settings.resetApprovalsOnPush || request.approvals.size === 0) return;
  if (patchIdOf(before) === patchIdOf(after)) return;
  const names = [...request.approvals.keys()].map(({ username }) => `@${username}`).join(' and ');
  request.approvals.clear();
  addNote(request, by, `reset approvals from ${names} by pushing to the branch`, { system: true });
}

export function close(request: MergeRequest) {
  leaveTrain(request);
  request.state = 'closed';
  touch(request);
}

export function addNote(request: MergeRequest, author: User, body: string, rest: Partial<Note> = {}): Note {
  const createdAt = touch(request);
  const id = nextId(request.project.site);
  const note = { id, author, body, system: false, createdAt, updatedAt: createdAt, ...rest };
  request.notes.push(note);
  return note;
}

/** A reply makes a thread of a lone comment. One to a resolved thread is resolved too, by whoever replies. */
export function addReply(request: MergeRequest, first: Note, author: User, body: string): Note {
  first.thread ??= { id: first.id, path: null };
  return addNote(request, author, body, { thread: first.thread, resolvedBy: first.resolvedBy && author });
}

/** A worker writes the note, so it can come later than the approval. Call what this gives to write it. */
export function approve(request: MergeRequest, user: User) {
  if (request.approvals.has(user)) unapprove(request, user);
  request.approvals.set(user, touch(request));
  if (request.reviewers.has(user)) request.reviewers.set(user, 'APPROVED');
  return () => addNote(request, user, 'approved this merge request', { system: true });
}

export function unapprove(request: MergeRequest, user: User) {
  request.approvals.delete(user);
  if (request.reviewers.has(user)) request.reviewers.set(user, 'UNAPPROVED');
  addNote(request, user, 'unapproved this merge request', { system: true });
}

export function requestChanges(request: MergeRequest, user: User) {
  request.approvals.delete(user);
  request.reviewers.set(user, 'REQUESTED_CHANGES');
  addNote(request, user, 'requested changes', { system: true });
}

export function setLabel(request: MergeRequest, title: string, action: 'add' | 'remove', user: User) {
  const { site, labels, clock } = request.project;
  if (!labels.has(title)) labels.set(title, { id: nextId(site), title, updatedAt: clock.tick() });
  const label = labels.get(title);
  request.labels[action === 'add' ? 'add' : 'delete'](label);
  request.labelEvents.push({ id: nextId(site), label, action, user, at: touch(request) });
}
