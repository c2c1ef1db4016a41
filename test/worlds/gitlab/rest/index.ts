import { canRead, refuse } from '../state.ts';
import { type Call, found, paged } from './call.ts';
import { userView } from './entities.ts';
import { LIST_ROUTES, REQUEST_ROUTES } from './merge-requests.ts';
import { PROJECT_ROUTES } from './projects.ts';
import { TREE_ROUTES } from './trees.ts';

const SITE_ROUTES = {
  'GET /user': ({ token }: Call) => ({ ...userView(token.user), bot: token.user.bot }),
  'GET /personal_access_tokens/self': ({ token }: Call) => ({ user_id: token.user.id, scopes: [token.scope] }),
  'GET /groups/:path/members': (call: Call, path: string) =>
    paged(call, found(call.site.groups.get(path.toLowerCase()), 'Group'), (user) => ({
      ...userView(user),
      access_level: 30,
    })),
};

/** A `:name` is one segment, so the slashes of a path or a branch must be escaped. */
function dispatch(routes: object, call: object, method: string, path: string) {
  for (const [route, handle] of Object.entries(routes)) {
    const match = new RegExp(`^${route.replace(/:\w+/g, '([^/]+)')}$`).exec(`${method} ${path}`);
    if (match) return handle(call, ...match.slice(1).map(decodeURIComponent));
  }
  throw new Error(`${method} ${(call as Call).url.pathname} is not modelled.`);
}

export function answerRest(call: Call, method: string): unknown {
  if (method !== 'GET' && call.token.scope !== 'api') refuse(403, 'insufficient_scope');
  const path = call.url.pathname.replace('/api/v4', '');
  const [, id, iid, rest] = /^\/projects\/([^/]+)(?:\/merge_requests\/(\d+))?(.*)$/.exec(path) ?? [];
  if (!id) return dispatch(SITE_ROUTES, call, method, path);

  const { projects } = call.site;
  const project =
    projects.get(decodeURIComponent(id).toLowerCase()) ?? [...projects.values()].find((each) => `${each.id}` === id);
  if (!canRead(project, call.token.user)) refuse(404, '404 Project Not Found');
  if (!iid) return dispatch({ ...PROJECT_ROUTES, ...TREE_ROUTES, ...LIST_ROUTES }, { ...call, project }, method, rest);
  const request = project.mergeRequests[Number(iid) - 1] ?? refuse(404, '404 Not found');
  return dispatch(REQUEST_ROUTES, { ...call, project, request }, method, rest);
}
