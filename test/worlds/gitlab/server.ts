import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { answerQuery } from './graphql/index.ts';
import { answerPush } from './receive-pack.ts';
import { Reply } from './rest/call.ts';
import { answerRest } from './rest/index.ts';
import { Refusal, refuse, type Site } from './state.ts';

function answer(site: Site, { method, url: target, headers }: IncomingMessage, payload: string): unknown {
  const url = new URL(site.url + target);
  const secret = headers['private-token'] ?? /^Bearer (.+)$/.exec(headers.authorization ?? '')?.[1];
  const token = site.tokens.get(String(secret)) ?? refuse(401, '401 Unauthorized');
  const body = JSON.parse(payload || '{}');
  if (method === 'POST' && url.pathname === '/api/graphql') return answerQuery(site, token, body);
  if (!url.pathname.startsWith('/api/v4/')) refuse(404, '404 Not Found');
  return answerRest({ site, token, url, body, query: Object.fromEntries(url.searchParams) }, method);
}

function replyTo(site: Site, request: IncomingMessage, payload: string): Reply {
  try {
    const result = (/\.git\/(info|git-)/.test(request.url) ? answerPush : answer)(site, request, payload);
    return result instanceof Reply ? result : new Reply(200, result);
  } catch (error) {
    if (error instanceof Refusal) return new Reply(error.status, { message: error.message });
    site.gaps.push(error.stack);
    return new Reply(501, { message: error.message });
  }
}

export async function serve(site: Site, request: IncomingMessage, response: ServerResponse) {
  const payload = await text(request).catch(() => null);
  if (payload === null) return;
  const { status, body, headers } = replyTo(site, request, payload);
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
