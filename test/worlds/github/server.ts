import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { canSee, demand } from './accounts.ts';
import { Refusal, refuse, reportGap } from './errors.ts';
import { answerQuery } from './graphql/execute.ts';
import { withinLimits } from './rate-limits.ts';
import { answerApp } from './rest/apps.ts';
import { type Call, Reply } from './rest/call.ts';
import { answerRest } from './rest/index.ts';
import type { Site, Token } from './state.ts';

function authenticate({ site, secret }: Call): Token {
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

/** The opening of a fetch or a push, with no refs. Git sends the token as a password. */
function advertise(call: Call): Reply {
  const { site, url, query, headers } = call;
  const token = authenticate({ ...call, secret: atob(headers.authorization.replace('Basic ', '')).split(':')[1] });
  const repo = site.repos.get(url.pathname.slice(1, -'.git/info/refs'.length));
  if (!canSee(token, repo)) refuse(404, 'Repository not found.');
  demand(token, repo, 'contents', query.service === 'git-receive-pack' ? 'write' : 'read');
  return new Reply(200, '0000', { 'content-type': `application/x-${query.service}-advertisement` });
}

function answer(site: Site, { method, url: target, headers }: IncomingMessage, body: string): unknown {
  site.requests++;
  const url = new URL(site.url + target);
  if (!headers['user-agent']) refuse(403, 'Please make sure your request has a User-Agent header.');
  const secret = /^(?:bearer|token) (.+)$/i.exec(headers.authorization ?? '')?.[1];
  const query = Object.fromEntries(url.searchParams);
  const call: Call = { site, method, url, query, headers, secret, body: parseBody(body) };
  if (method === 'POST' && url.pathname === '/api/graphql') return answerQuery(site, authenticate(call), call.body);
  if (method === 'GET' && url.pathname.endsWith('.git/info/refs')) return advertise(call);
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
  const body = await text(request).catch(() => null);
  if (body === null) return;
  const reply = replyFrom(site, () => answer(site, request, body));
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
