import { edited, editsOf } from '../github/git/tree.ts';
import type { Files, WorldChange } from '../world.ts';
import {
  addNote,
  addReply,
  addVersion,
  approve,
  close,
  moveBranch,
  requestChanges,
  setLabel,
  touch,
  unapprove,
  urlOf,
} from './merge-requests.ts';
import { land } from './merging.ts';
import {
  addJob,
  createPipeline,
  type PipelineKind,
  postStatus,
  reportJob,
  startPipeline,
  statusOf,
} from './pipelines.ts';
import { type CommitOptions, commitFiles, findCommit, makeCommit, mergedTree } from './repository.ts';
import { headOf, type Job, type MergeRequest, type Pipeline, type Project, userOf } from './state.ts';

export type GitLabChange = ReturnType<typeof changeOf>;

const STATUSES = { success: 'success', failure: 'failed', running: 'running', skipped: 'skipped' };
const RESPONSES = { success: 'passed', failure: 'failed', running: 'pending', skipped: 'failed' };
/** GitLab's words for a status, in those of world.ts. */
const PLAIN_STATES = { failed: 'failure' };

/** A pipeline to act on. Statuses are in GitLab's words. */
export function actionsOn(pipeline: Pipeline) {
  return {
    pipeline,
    id: pipeline.id,
    sha: pipeline.commit.oid,
    status: () => statusOf(pipeline),
    /** Moves the job on if it is unfinished, and otherwise retries it. */
    job: (name: string, status: string, fields?: Partial<Job>) => reportJob(pipeline, name, status, fields),
    /** A trigger job, green as soon as its pipeline exists: a child, or one in another project. */
    trigger(name: string, project?: Project) {
      const downstream = project
        ? createPipeline(project, { commit: findCommit(project, 'HEAD'), ref: 'main', source: 'pipeline' })
        : createPipeline(pipeline.project, { commit: pipeline.commit, ref: pipeline.ref, source: 'parent_pipeline' });
      addJob(pipeline, name, 'success', { type: 'Ci::Bridge', downstream });
      return actionsOn(downstream);
    },
    /** Ends it with no job to show for it, as a broken configuration or `[skip ci]` does. */
    end(status: string) {
      pipeline.status = status;
    },
  };
}

export function changeOf(request: MergeRequest) {
  const { project, source, branch } = request;
  const user = (name: string) => userOf(project.site, name);
  const systemNote = (by: string, body: string) => addNote(request, user(by), body, { system: true });
  const moveTo = (commit, by = request.author.username) => {
    moveBranch(source, branch, commit, user(by));
    return commit.oid;
  };
  let current: Pipeline[] = [];

  /** Brings in the base: by a merge commit, or by rebasing into one commit. `extra` is slipped in with it. */
  function update(how: 'merge' | 'rebase', by = request.author.username, extra: Files = {}) {
    const [base, head] = [project.branches.get(request.base), headOf(request)];
    const options = { by, author: how === 'merge' ? by : head.author.username, message: head.message };
    const tree = edited(mergedTree(base, head), editsOf(extra));
    return moveTo(makeCommit(source, how === 'merge' ? [head, base] : [base], tree, options), by);
  }

  return {
    /** The state behind every answer. */
    request,
    url: urlOf(request),
    number: request.iid,
    branch,
    get head() {
      return headOf(request).oid;
    },

    /** With `unnoticed`, the branch moves but GitLab's workers have yet to tell the merge request. */
    async push(files: Files, options: CommitOptions & { as?: string; force?: boolean; unnoticed?: boolean } = {}) {
      const { by = request.author.username, force, unnoticed } = options;
      const tip = source.branches.get(branch);
      const commit = commitFiles(source, force ? tip.parents[0] : tip, files, { ...options, by: options.as ?? by });
      if (!unnoticed) return moveTo(commit, by);
      source.branches.set(branch, commit);
      return commit.oid;
    },
    update,
    updateBranch: async (by: string) => update('merge', by),
    /** Force-pushes a commit that exists already. */
    reset: (sha: string, by?: string) => moveTo(project.commits.get(sha), by),

    /** A job of the merge request's pipeline; an external status check, if one has the name; else `by`'s status. */
    async check(name: string, state: string, { commit = headOf(request).oid, by = 'ci' } = {}) {
      const head = project.commits.get(commit);
      const external = project.statusChecks.find((check) => check.name === name);
      if (external) request.statusResponses.set(`${external.id} ${commit}`, RESPONSES[state]);
      else if (by !== 'ci') postStatus(project, user(by), head, { name, state: STATUSES[state], ...refFor(head) });
      else {
        if (!current.some((pipeline) => pipeline.commit === head))
          current.push(startPipeline(request, 'merge-request', head, project));
        reportJob(
          current.find((pipeline) => pipeline.commit === head),
          name,
          STATUSES[state],
        );
      }
    },
    /** Starts a pipeline for the head. With `inFork`, the fork's own runners get it. */
    pipeline: (kind: PipelineKind = 'merge-request', { inFork = false } = {}) =>
      actionsOn(startPipeline(request, kind, headOf(request), inFork ? source : project)),

    /** GitLab ties a review to no commit, so one for an older head cannot be expressed. */
    async review(by: string, state: string, { body }: { body?: string } = {}) {
      if (body || state === 'comment') addNote(request, user(by), body ?? 'A remark.');
      if (state === 'approve') approve(request, user(by))();
      if (state === 'request-changes') requestChanges(request, user(by));
    },
    /** Approves, and gives the function that writes the system note. */
    approveQuietly: (by: string) => approve(request, user(by)),
    /** An approval can only be taken back. A request for changes ends when `by` removes its reviewer. */
    async dismiss(reviewer: string, by = 'owner') {
      if (request.approvals.has(user(reviewer))) return unapprove(request, user(reviewer));
      request.reviewers.delete(user(reviewer));
      systemNote(by, `removed review request for @${reviewer}`);
    },
    /** The merge widget's "Bypass". */
    bypassReviews(by: string) {
      request.bypassed = true;
      systemNote(by, 'bypassed reviews on this merge request');
    },
    requestReview(reviewer: string) {
      request.reviewers.set(user(reviewer), 'UNREVIEWED');
      systemNote(request.author.username, `requested review from @${reviewer}`);
    },
    async comment(by: string, body: string) {
      const note = addNote(request, user(by), body);
      return {
        async edit(editor: string, text: string) {
          const at = touch(request);
          Object.assign(note, { body: text, editor: user(editor), editedAt: at, updatedAt: at });
        },
        reply: (who: string, text: string) => void addReply(request, note, user(who), text),
        react() {
          note.updatedAt = touch(request);
        },
      };
    },
    /** With no path, it is a thread on the whole merge request. */
    async thread(by: string, path: string | null, body = 'A question.') {
      const first = addNote(request, user(by), body);
      first.thread = { id: first.id, path };
      return {
        reply: (who: string, text: string) => void addReply(request, first, user(who), text),
        async resolve(who = 'owner') {
          for (const note of request.notes.filter(({ thread, resolvedBy }) => thread === first.thread && !resolvedBy))
            Object.assign(note, { resolvedBy: user(who), updatedAt: touch(request) });
        },
      };
    },
    label: async (name: string, by = 'owner') => setLabel(request, name, 'add', user(by)),
    unlabel: async (name: string, by = 'owner') => setLabel(request, name, 'remove', user(by)),

    async retarget(base: string) {
      systemNote('owner', `changed target branch from \`${request.base}\` to \`${base}\``);
      request.base = base;
      current = [];
      addVersion(request);
    },
    close: async () => close(request),
    reopen() {
      request.state = 'opened';
      addVersion(request);
    },
    /** Overrides `detailed_merge_status`; with no argument, GitLab works it out again. */
    setMergeStatus(status?: string) {
      request.mergeStatus = status;
    },
    merge: async ({ by = 'owner', method = 'merge' } = {}) =>
      land(request, user(by), method === 'squash', method === 'rebase').oid,
    state: async () => (request.state === 'merged' || request.state === 'closed' ? request.state : 'open'),

    async statuses() {
      const head = headOf(request);
      const posted = project.posts
        .filter(({ pipeline }) => (pipeline.sourceCommit ?? pipeline.commit) === head)
        .map(({ job }) => job);
      return posted.map(({ name, status, description = '', targetUrl = null }) => ({
        context: name,
        state: PLAIN_STATES[status] ?? status,
        description,
        targetUrl,
      }));
    },
  } satisfies WorldChange & Record<string, unknown>;

  function refFor(commit) {
    return project.pipelines.some((pipeline) => pipeline.commit === commit) ? {} : { ref: branch };
  }
}
