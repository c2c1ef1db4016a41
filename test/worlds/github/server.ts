import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { gitRequestOf, type Hosted, serveGit } from '../git-server.ts';
import { canSee, demand } from './accounts.ts';
import { makeCommit } from './commits.ts';
import { Refusal, refuse, reportGap } from './errors.ts';
import { answerQuery } from './graphql/execute.ts';
import { moveBranch } from './pulls.ts';
import { withinLimits } from './rate-limits.ts';
import { answerApp } from './rest/apps.ts';
import { type Call, Reply } from './rest/call.ts';
import { answerRest } from './rest/index.ts';
import type { Commit, Site, Token } from './state.ts';

function authenticate({ site, secret }: Pick<Call, 'site' | 'secret'>): Token {
  if (!secret) refuse(401, 'Requires authentication');
  const token = site.tokens.get(secret);
  return !token || token.expiresAt <= Date.now() ? refuse(401, 'Bad credentials') : token;
}

function parseBody(body: string) {
  try {
    return JSON.parse(body || '{}');
  } catch {
    return refuse(400, 'Problems parsing JSON');
  }
}

/** Git sends the token as a password. */
function hostedFor(site: Site, { path, secret, isPush }): Hosted<Commit> {
  const token = authenticate({ site, secret });
  const repo = site.repos.get(path);
  if (!canSee(token, repo)) refuse(404, 'Repository not found.');
  demand(token, repo, 'contents', isPush ? 'write' : 'read');
  return {
    commits: repo.commits,
    branches: repo.branches,
    isProtected: (branch) => branch === repo.defaultBranch,
    addCommit: (parents, tree, message) => makeCommit(repo, parents, tree, { by: token.account, message }),
    moveBranch: (branch, commit) => moveBranch(repo, branch, commit, token.account),
  };
}

function answer(site: Site, { method, url: target, headers }: IncomingMessage, body: string): unknown {
  site.requests++;
  const url = new URL(site.url + target);
  if (!headers['user-agent']) refuse(403, 'Please make sure your request has a User-Agent header.');
  const secret = /^(?:bearer|token) (.+)$/i.exec(headers.authorization ?? '')?.[1];
  const query = Object.fromEntries(url.searchParams);
  const call: Call = { site, method, url, query, headers, secret, body: parseBody(body) };
  if (method === 'POST' && url.pathname === '/api/graphql') return answerQuery(site, authenticate(call), call.body);
  if (!url.pathname.startsWith('/api/v3/')) refuse(404, 'Not Found');
  return answerApp(call) ?? chargeRest({ ...call, token: authenticate(call) });
}

function chargeRest(call: Call): Reply {
  const { site, token, method } = call;
  const charge = { resource: 'core', points: 1, isWrite: method !== 'GET' } as const;
  return withinLimits(site, token, charge, () => replyFrom(site, () => answerRest(call)));
}

function replyFrom(site: Site, respond: () => unknown): Reply {
  try {
    const result = respond();
    return result instanceof Reply ? result : new Reply(200, result);
  } catch (error) {
    if (error instanceof Refusal) return new Reply(error.status, { message: error.message, status: `${error.status}` });
    reportGap(site, error);
    return new Reply(501, { message: error.message });
  }
}

export async function serve(site: Site, request: IncomingMessage, response: ServerResponse) {
  site.inFlight++;
  response.once('close', () => site.inFlight--);
  const git = gitRequestOf(request);
  const body = git ? '' : await text(request).catch(() => null);
  if (body === null) return;
  const reply = replyFrom(site, () => (git ? hostedFor(site, git) : answer(site, request, body)));
  if (git && reply.status === 200) return serveGit(reply.body as Hosted<Commit>, request, response);
  const payload = typeof reply.body === 'string' ? reply.body : (JSON.stringify(reply.body) ?? '');
  const headers = { 'content-type': 'application/json; charset=utf-8', 'content-length': Buffer.byteLength(payload) };
  response
    .writeHead(reply.status, {
      ...headers,
      date: new Date(Date.now() + (site.clockLeadMs ?? 0)).toUTCString(),
      ...reply.headers,
    })
    .end(payload);
}
