import { expect, test } from 'vitest';
import { LOGIN, pullEvent, SECRET, untilStatus } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();
const PATHS = ['/', '/merges', '/audit', '/agents', '/receipts/1', '/metrics', '/anything'];

test('no page or metric is shown without the login token, whatever a proxy says', async () => {
  const { env, repoUrl, open } = await setUp();
  const server = await serveInTest(env, ['--url', 'https://headlock.example']);
  const change = await open('success', { title: 'A private title' });
  await server.deliver(repoUrl, ...pullEvent(change));
  const link = new URL((await untilStatus(change, 'success')).targetUrl);
  expect(link.origin).toBe('https://headlock.example');
  const logIn = (token, next = '/') =>
    fetch(`${server.url}/login`, { method: 'POST', body: new URLSearchParams({ token, next }), redirect: 'manual' });
  const { headers } = await logIn(LOGIN, link.pathname);
  const [cookie, ...attributes] = headers.get('set-cookie').split('; ');
  expect(attributes).toEqual(expect.arrayContaining(['HttpOnly', 'Secure', 'SameSite=Lax']));
  expect(cookie).not.toContain(LOGIN);
  expect(headers.get('location')).toBe(link.pathname);
  expect(await (await fetch(server.url + link.pathname, { headers: { cookie } })).text()).toContain('A private title');

  const strangers = [
    { 'x-forwarded-for': '127.0.0.1', 'x-forwarded-user': 'admin', forwarded: 'for=127.0.0.1' },
    { authorization: `Bearer ${SECRET}` },
    { cookie: cookie.replace('=', '=9') },
  ];
  for (const path of [...PATHS, link.pathname]) {
    for (const stranger of strangers) {
      const response = await fetch(server.url + path, { headers: stranger });
      expect([path, response.status]).toEqual([path, 401]);
      expect(await response.text()).not.toMatch(/private title|headlock_/);
      expect(response.headers.get('content-security-policy')).toContain("default-src 'none'");
    }
  }
  expect((await logIn('wrong')).status).toBe(401);
  for (const next of ['//headlock.example', '/\\headlock.example', 'https://headlock.example'])
    expect((await logIn(LOGIN, next)).headers.get('location')).toBe('/');
  expect((await fetch(server.url, { method: 'POST', headers: { cookie } })).status).toBe(404);
  for (const path of ['/changes/github/acme/none/1', '/changes/github/1', '/receipts/99'])
    expect((await server.get(path)).status).toBe(404);
});

test('with no login token there are no pages, and no link to one', async () => {
  const { env, repoUrl, open } = await setUp();
  const server = await serveInTest({ ...env, HEADLOCK_DASHBOARD_TOKEN: '' });
  const change = await open();
  await server.deliver(repoUrl, ...pullEvent(change));
  expect((await untilStatus(change, 'success')).targetUrl).toBeNull();
  for (const path of PATHS) expect((await server.get(path)).status).toBe(404);
  for (const path of ['/healthz', '/readyz']) expect((await fetch(server.url + path)).status).toBe(200);
});
