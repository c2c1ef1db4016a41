import { addNote, addVersion, carOf, leaveTrain, trainOf, urlOf } from '../merge-requests.ts';
import { board, canMerge, land, mergeStatusOf, rebase, responseOf, squashes } from '../merging.ts';
import { pipelinesOf } from '../pipelines.ts';
import { type Car, canRead, headOf, type Project, ROLES, refuse, roleOf, versionOf } from '../state.ts';
import { found, type ProjectCall, paged, Reply, type RequestCall } from './call.ts';
import {
  commitView,
  diffView,
  listedRequestView,
  pipelineView,
  requestView,
  storedDiffs,
  time,
  userView,
  versionView,
} from './entities.ts';

/** Below `/projects/:id/merge_requests/:iid`. */
export const REQUEST_ROUTES: Record<string, (call: RequestCall, ...parts: string[]) => unknown> = {
  /** It is this read that starts the check of mergeability, and only for a Developer or higher. */
  'GET '({ project, request, token }) {
    const view = requestView(request, token.user);
    if (request.checksLeft && roleOf(project, token.user) >= ROLES.developer) request.checksLeft--;
    if (!request.ciLagLeft || view.detailed_merge_status !== 'mergeable') return view;
    request.ciLagLeft--;
    return { ...view, detailed_merge_status: 'ci_must_pass' };
  },
  'GET /versions': (call) =>
    paged(call, call.request.versions.toReversed(), (version) => versionView(call.project, version)),
  'GET /versions/:id'({ project, request }, id) {
    const version = found(
      request.versions.find((each) => each.id === Number(id)),
      'Version',
    );
    return {
      ...versionView(project, version),
      commits: version.commits.map(commitView),
      diffs: storedDiffs(project, version).map((change) => diffView(project, change)),
    };
  },
  'GET /diffs': (call) =>
    paged(call, storedDiffs(call.project, versionOf(call.request)), (change) => diffView(call.project, change)),
  'GET /approvals': ({ project, request }) => ({
    approved_by: [...request.approvals].map(([user, at]) => ({
      user: userView(user),
      ...(project.settings.datesApprovals && { approved_at: time(at) }),
    })),
  }),
  'GET /resource_label_events': (call) =>
    paged(call, call.request.labelEvents, ({ id, label, action, user, at }) => ({
      id,
      action,
      user: userView(user),
      created_at: time(at),
      label: { id: label.id, name: label.title },
    })),
  'GET /pipelines'(call) {
    const visible = pipelinesOf(call.request).filter(
      ({ project }) => project.settings.showsPipelines && canRead(project, call.token.user),
    );
    return paged(call, visible, pipelineView);
  },
  'GET /status_checks'(call) {
    demandLicence(call.project);
    return paged(call, call.project.statusChecks, (check) => ({ ...check, status: responseOf(call.request, check) }));
  },
  'POST /status_check_responses'({ project, request, token, body }) {
    demandLicence(project);
    const check = project.statusChecks.find(({ id }) => id === body.external_status_check_id);
    if (!check || roleOf(project, token.user) < ROLES.developer) refuse(404, '404 Not found');
    if (!['pending', 'passed', 'failed'].includes(body.status)) refuse(400, 'status does not have a valid value');
    demandHead({ request, body });
    request.statusResponses.set(`${check.id} ${body.sha}`, body.status);
    return new Reply(201, { id: check.id, external_status_check: check });
  },
  'PUT '({ request, token, body }) {
    const note = `changed target branch from \`${request.base}\` to \`${body.target_branch}\``;
    addNote(request, token.user, note, { system: true });
    request.base = body.target_branch;
    addVersion(request);
    return requestView(request, token.user);
  },
  /** It takes no `sha`, and answers 202 even where the rebase then fails. No fork here allows collaboration. */
  'PUT /rebase'({ project, request, token }) {
    if (request.source !== project || roleOf(project, token.user) < ROLES.developer)
      refuse(403, '403 Forbidden - Cannot push to source branch');
    if (!rebase(request, token.user))
      request.mergeError = 'Rebase failed: Rebase locally, resolve all conflicts, then push the branch.';
    return new Reply(202, { rebase_in_progress: true });
  },
  /** It merges at once even where there is a train. */
  'PUT /merge'({ request, token, body }) {
    if (body.auto_merge || body.merge_when_pipeline_succeeds) throw new Error('Auto-merge is not modelled.');
    if (!canMerge(request, token.user)) refuse(401, '401 Unauthorized');
    demandHead({ request, body });
    if (body.squash) request.squash = true;
    if (mergeStatusOf(request) !== 'mergeable') refuse(405, '405 Method Not Allowed');
    if (request.mergeError) refuse(422, 'Branch cannot be merged');
    land(request, token.user, squashes(request), undefined, body);
    if (body.should_remove_source_branch) request.source.branches.delete(request.branch);
    return requestView(request, token.user);
  },
  /** It answers 201 even when there was nothing to cancel. */
  'POST /cancel_merge_when_pipeline_succeeds'({ request, token }) {
    if (!canMerge(request, token.user) && request.author !== token.user) refuse(401, '401 Unauthorized');
    if (!carOf(request))
      return new Reply(201, { status: 'error', message: "Can't cancel the automatic merge", http_status: 406 });
    leaveTrain(request);
    return new Reply(201, { status: 'success' });
  },
};

/** Below `/projects/:id`. */
export const LIST_ROUTES: Record<string, (call: ProjectCall, ...parts: string[]) => unknown> = {
  'GET /merge_requests'(call) {
    const { state = 'all', order_by = 'created_at', sort = 'desc', updated_after, ...rest } = call.query;
    const rows = call.project.mergeRequests
      .map(listedRequestView)
      .filter((row) => state === 'all' || row.state === state)
      .filter((row) => !updated_after || row.updated_at >= time(updated_after))
      .filter((row) => ['source_branch', 'target_branch'].every((key) => !rest[key] || row[key] === rest[key]))
      .sort((a, b) => (a[order_by] < b[order_by] ? -1 : 1));
    return paged(call, sort === 'desc' ? rows.reverse() : rows, (row) => row);
  },
  'GET /merge_trains': (call) => listCars(call, call.project.cars),
  'GET /merge_trains/:branch': (call, branch) =>
    listCars(
      call,
      call.project.cars.filter((car) => car.mergeRequest.base === branch),
    ),
  'GET /merge_trains/merge_requests/:iid'({ project }, iid) {
    demandLicence(project);
    const car = project.cars.findLast(({ mergeRequest }) => mergeRequest.iid === Number(iid));
    return carView(found(car, 'Merge Train Merge Request'));
  },
  'POST /merge_trains/merge_requests/:iid'({ project, token, body }, iid) {
    demandLicence(project);
    const request = found(project.mergeRequests[Number(iid) - 1], 'Merge Request');
    if (body.auto_merge || body.when_pipeline_succeeds) throw new Error('Auto-merge is not modelled.');
    if (!canMerge(request, token.user)) refuse(401, '401 Unauthorized');
    demandHead({ request, body });
    if (!project.settings.trains || !['mergeable', 'need_rebase'].includes(mergeStatusOf(request)))
      refuse(400, 'Failed to merge');
    if (body.squash) request.squash = true;
    board(request, token.user, squashes(request));
    return new Reply(201, trainOf(project, request.base).map(carView));
  },
};

function demandLicence({ settings }: Project) {
  if (settings.tier === 'free') refuse(404, '404 Not Found');
}

function demandHead({ request, body }: Pick<RequestCall, 'request' | 'body'>) {
  const { oid } = headOf(request);
  if (body.sha !== undefined && body.sha !== oid) refuse(409, `SHA does not match HEAD of source branch: ${oid}`);
}

function listCars(call: ProjectCall, cars: Car[]) {
  demandLicence(call.project);
  const { scope, sort = 'desc' } = call.query;
  const chosen = cars.filter((car) => !scope || (scope === 'complete') === car.status.startsWith('merg'));
  return paged(call, sort === 'desc' ? chosen.reverse() : chosen, carView);
}

/** It does not say at which head the merge request joined. */
function carView({ id, mergeRequest, user, pipeline, status, createdAt }: Car) {
  const { iid, project, title, state, base, merged } = mergeRequest;
  return {
    id,
    merge_request: { id: mergeRequest.id, iid, project_id: project.id, title, state, web_url: urlOf(mergeRequest) },
    user: userView(user),
    pipeline: pipeline ? pipelineView(pipeline) : null,
    created_at: time(createdAt),
    target_branch: base,
    status,
    merged_at: time(merged?.at),
  };
}
