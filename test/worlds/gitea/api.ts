import type { Actor } from '../world.ts';
import { ADMIN } from './server.ts';

/** `admin` is the site's administrator, who is not of the cast. */
export type Caller = Actor | 'admin';
export type Api = (by: Caller, method: string, path: string, body?: unknown) => Promise<any>;

export const ORGANIZATION = 'acme';
export const WRITERS: Actor[] = [
  'alice',
  'bob',
  'coder',
  'ci',
  'reader',
  'writer',
  'greptile',
  'fullsend',
  'reviewbot',
];
const CAST: Actor[] = ['owner', 'stranger', ...WRITERS];

/** Gitea has no scope for statuses alone: posting one takes `write:repository`. */
const READER_SCOPES = ['write:repository', 'read:issue', 'read:user', 'read:organization'];

/** Gives the answer's JSON. A refusal throws, with its `status`. */
async function request(url: string, authorization: string, method: string, body?: unknown) {
  const headers = { authorization, 'content-type': 'application/json' };
  const response = await fetch(url, { method, headers, ...(body !== undefined && { body: JSON.stringify(body) }) });
  const text = await response.text();
  const { ok, status } = response;
  if (!ok) throw Object.assign(new Error(`${method} ${url}: ${status} ${text}`), { status });
  return text && response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : text;
}

export const nullIfMissing = (error) => (error.status === 404 ? null : Promise.reject(error));

/** Makes the accounts, their tokens and the organisation. `api` takes paths under /api/v1. */
export async function createCast(url: string, password: string) {
  const tokens = {} as Record<Caller, string>;
  const api: Api = (by, method, path, body) => request(`${url}/api/v1${path}`, `token ${tokens[by]}`, method, body);
  async function tokenFor(login: string, scopes = ['all']) {
    const authorization = `Basic ${btoa(`${ADMIN}:${password}`)}`;
    return (await request(`${url}/api/v1/users/${login}/tokens`, authorization, 'POST', { name: 'tests', scopes }))
      .sha1;
  }

  tokens.admin = await tokenFor(ADMIN);
  for (const username of CAST) {
    const email = `${username}@example.invalid`;
    await api('admin', 'POST', '/admin/users', { username, email, password, must_change_password: false });
    tokens[username] = await tokenFor(username, username === 'reader' ? READER_SCOPES : undefined);
  }
  await api('admin', 'POST', '/admin/users/owner/orgs', { username: ORGANIZATION });
  return { api, tokens };
}
