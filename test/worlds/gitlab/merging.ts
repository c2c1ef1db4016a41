import { mergeTrees } from '../github/git/diff.ts';
import { compare } from '../github/git/graph.ts';
import { addNote, carOf, isDraft, leaveTrain, moveBranch, touch, trainOf } from './merge-requests.ts';
import { createPipeline, headPipelineOf, statusOf } from './pipelines.ts';
import { makeCommit, mayUpdate, mergedTree } from './repository.ts';
import { type Commit, headOf, type MergeRequest, nextId, type Project, refuse, type User, versionOf } from './state.ts';

export const hasConflict = (request: MergeRequest) =>
  request.state === 'opened' && !mergedTree(request.project.branches.get(request.base), headOf(request));

export const isEmpty = (request: MergeRequest) => versionOf(request).commits.length === 0;

export const responseOf = (request: MergeRequest, { id }: { id: number }) =>
  request.statusResponses.get(`${id} ${headOf(request).oid}`) ?? 'pending';

/** `detailed_merge_status`: only the first reason shows. */
export function mergeStatusOf(request: MergeRequest): string {
  const { settings, statusChecks, branches } = request.project;
  if (request.mergeStatus) return request.mergeStatus;
  if (request.state !== 'opened') return 'not_open';
  if (isDraft(request)) return 'draft_status';
  if (isEmpty(request)) return 'commits_status';
  if (settings.tier !== 'free' && !request.bypassed && [...request.reviewers.values()].includes('REQUESTED_CHANGES'))
    return 'requested_changes';
  const pipeline = headPipelineOf(request);
  const ci = pipeline && statusOf(pipeline);
  if (settings.pipelinesMustSucceed && ci !== 'success')
    return ['running', 'pending', 'created'].includes(ci) ? 'ci_still_running' : 'ci_must_pass';
  if (settings.statusChecksMustSucceed && statusChecks.some((check) => responseOf(request, check) !== 'passed'))
    return 'status_checks_must_pass';
  if (hasConflict(request)) return 'conflict';
  const isBehind = compare(branches.get(request.base), headOf(request)).behind.length > 0;
  return settings.mergeMethod !== 'merge' && isBehind ? 'need_rebase' : 'mergeable';
}

export const canMerge = ({ project, base }: MergeRequest, user: User) => mayUpdate(project, base, user);

/** The project's setting outranks the merge request's. */
export const squashes = ({ project: { settings }, squash }: MergeRequest) =>
  settings.squash === 'always' || (settings.squash !== 'never' && (squash ?? settings.squash === 'default_on'));

/** Replays the merge request's own commits on the base. False if one of them conflicts. */
export function rebase(request: MergeRequest, by: User): boolean {
  let tip = request.project.branches.get(request.base);
  for (const commit of compare(tip, headOf(request)).ahead.filter(({ parents }) => parents.length === 1)) {
    const tree = mergeTrees(commit.parents[0].tree, tip.tree, commit.tree);
    if (!tree) return false;
    const options = { by: by.username, author: commit.author.username, message: commit.message };
    tip = makeCommit(request.source, [tip], tree, options);
  }
  moveBranch(request.source, request.branch, tip, by);
  return true;
}

type Wording = { merge_commit_message?: string; squash_commit_message?: string };

function commitsFor(
  request: MergeRequest,
  target: Commit,
  by: User,
  squash: boolean,
  fastForward: boolean,
  wording: Wording = {},
) {
  const { project, title, branch, base, author } = request;
  const tree = mergedTree(target, headOf(request)) ?? refuse(422, 'Branch cannot be merged');
  const isOnTop = compare(target, headOf(request)).behind.length === 0;
  const rewritten =
    squash || (fastForward && !isOnTop)
      ? makeCommit(project, [target], tree, {
          by: by.username,
          author: author.username,
          message: wording.squash_commit_message ?? title,
        })
      : undefined;
  const source = rewritten ?? headOf(request);
  const message =
    wording.merge_commit_message ??
    `Merge branch '${branch}' into '${base}'\n\n${title}\n\nSee merge request ${project.path}!${request.iid}`;
  const commit = fastForward ? undefined : makeCommit(project, [target, source], tree, { by: by.username, message });
  return { commit, squash: squash ? rewritten : undefined, tip: commit ?? source };
}

/** Lands it, whatever stands in the way but a conflict. Gives the base's new tip. */
export function land(
  request: MergeRequest,
  by: User,
  squash: boolean,
  fastForward?: boolean,
  wording?: Wording,
): Commit {
  const { project, base } = request;
  const target = project.branches.get(base);
  const { tip, ...commits } = commitsFor(request, target, by, squash, fastForward ?? isFastForward(project), wording);
  leaveTrain(request);
  request.state = 'merged';
  request.merged = { at: touch(request), by, ...commits };
  moveBranch(project, base, tip, by);
  return tip;
}

const isFastForward = (project: Project) => project.settings.mergeMethod === 'ff';

export function board(request: MergeRequest, user: User, squash: boolean) {
  const { site, cars, clock } = request.project;
  if (carOf(request)) return;
  cars.push({ id: nextId(site), mergeRequest: request, user, squash, createdAt: clock.tick(), status: 'idle' });
  addNote(request, user, 'started a merge train', { system: true });
}

/** Starts a pipeline for each car that needs one, on the cars ahead. Its commit need not have the head as a parent. */
export function buildTrain(project: Project, base: string) {
  let ahead = project.branches.get(base);
  for (const car of trainOf(project, base)) {
    const { mergeRequest, user, squash } = car;
    if (car.status !== 'fresh') {
      const commit = commitsFor(mergeRequest, ahead, user, squash, isFastForward(project)).tip;
      const ref = `refs/merge-requests/${mergeRequest.iid}/train`;
      car.pipeline = createPipeline(project, { commit, ref, mergeRequest, sourceCommit: headOf(mergeRequest) });
      car.status = 'fresh';
    }
    ahead = car.pipeline.commit;
  }
  return trainOf(project, base);
}

/** Merges from the front while pipelines are green, and drops a front car whose pipeline is red. */
export function advanceTrain(project: Project, base: string): number[] {
  const merged = [];
  for (const car of trainOf(project, base)) {
    const status = car.status === 'fresh' && statusOf(car.pipeline);
    if (status === 'failed') leaveTrain(car.mergeRequest);
    if (status !== 'success') break;
    car.status = 'merged';
    land(car.mergeRequest, car.user, car.squash);
    merged.push(car.mergeRequest.iid);
  }
  return merged;
}
