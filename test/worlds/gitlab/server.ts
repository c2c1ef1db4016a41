import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { gitRequestOf, type Hosted, serveGit } from '../git-server.ts';
import { answerQuery } from './graphql/index.ts';
import { moveBranch } from './merge-requests.ts';
import { makeCommit, protectionsOf } from './repository.ts';
import { Reply } from './rest/call.ts';
import { answerRest } from './rest/index.ts';
import { type Commit, Refusal, ROLES, refuse, roleOf, type Site } from './state.ts';

function answer(site: Site, { method, url: target, headers }: IncomingMessage, payload: string): unknown {
  const url = new URL(site.url + target);
  const secret = headers['private-token'] ?? /^Bearer (.+)$/.exec(headers.authorization ?? '')?.[1];
  const token = site.tokens.get(String(secret)) ?? refuse(401, '401 Unauthorized');
  const body = JSON.parse(payload || '{}');
  if (method === 'POST' && url.pathname === '/api/graphql') return answerQuery(site, token, body);
  if (!url.pathname.startsWith('/api/v4/')) refuse(404, '404 Not Found');
  return answerRest({ site, token, url, body, query: Object.fromEntries(url.searchParams) }, method);
}

function hostedFor(site: Site, { path, secret, isPush }): Hosted<Commit> {
  const { user, scope } = site.tokens.get(secret) ?? refuse(401, '401 Unauthorized');
  const project = site.projects.get(path.toLowerCase()) ?? refuse(404, '404 Not Found');
  if (roleOf(project, user) < (isPush ? ROLES.developer : ROLES.reporter) || (isPush && scope !== 'api'))
    refuse(403, '403 Forbidden');
  return {
    commits: project.commits,
    branches: project.branches,
    isProtected: (branch) => branch === project.defaultBranch || protectionsOf(project, branch).length > 0,
    addCommit: (parents, tree, message) => makeCommit(project, parents, tree, { by: user.username, message }),
    moveBranch: (branch, commit) => moveBranch(project, branch, commit, user),
  };
}

function replyFrom(site: Site, respond: () => unknown): Reply {
  try {
    const result = respond();
    return result instanceof Reply ? result : new Reply(200, result);
  } catch (error) {
    if (error instanceof Refusal) return new Reply(error.status, { message: error.message });
    site.gaps.push(error.stack);
    return new Reply(501, { message: error.message });
  }
}

export async function serve(site: Site, request: IncomingMessage, response: ServerResponse) {
  const git = gitRequestOf(request);
  const payload = git ? '' : await text(request).catch(() => null);
  if (payload === null) return;
  const { status, body, headers } = replyFrom(site, () =>
    git ? hostedFor(site, git) : answer(site, request, payload),
  );
  if (git && status === 200) return serveGit(body as Hosted<Commit>, request, response);
  const content = typeof body === 'string' ? body : (JSON.stringify(body) ?? '');
  const date = new Date(Date.now() + (site.clockLeadMs ?? 0)).toUTCString();
  response
    .writeHead(status, {
      date,
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(content),
      ...headers,
    })
    .end(content);
}
