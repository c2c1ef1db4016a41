import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { dialect as gitea } from '../../src/forges/gitea/webhooks.ts';
import { dialect as gitlab } from '../../src/forges/gitlab/webhooks.ts';
import { headlock } from '../support/cli.ts';
import { tap } from '../worlds/tap.ts';
import { pullEvent, SECRET, signatureOf } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();

/** Sends the start of a request by hand, and gives the status that the server answers with. */
async function statusOfRaw(url, header, body) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {});
  socket.write(`POST /webhooks/github HTTP/1.1\r\nhost: a\r\nx-hub-signature-256: x\r\n${header}\r\n\r\n${body}`);
  const [answer] = await once(socket, 'data');
  socket.destroy();
  return Number(String(answer).split(' ')[1]);
}

test('bad deliveries are refused or ignored, and cost no request', async ({ onTestFinished }) => {
  const { env, repoUrl, tapped, world } = await setUp();
  const otherHost = await tap(world);
  onTestFinished(() => otherHost.stop());
  const server = await serveInTest(env);
  const slow = statusOfRaw(server.url, 'content-length: 100', '{');
  const [event, fields] = pullEvent({ number: 1 });
  const signed = (body) =>
    server.post('github', { 'x-github-event': event, 'x-hub-signature-256': signatureOf(body) }, body);
  const answers = {
    'wrong secret': [401, server.deliver(repoUrl, event, fields, { secret: 'another' })],
    'no signature': [401, server.post('github', { 'x-github-event': event }, '{}')],
    "GitLab's wrong token": [401, server.post('gitlab', { 'x-gitlab-token': 'another' }, '{}')],
    'a forge with no credential': [404, server.post('gitlab', { 'x-gitlab-token': SECRET }, '{}')],
    'no such forge': [404, server.post('githubs', {}, '{}')],
    'unknown event': [200, server.deliver(repoUrl, 'constructor')],
    "an issue's comment": [200, server.deliver(repoUrl, 'issue_comment', { issue: { number: 1 } })],
    'a push to another branch': [200, server.deliver(repoUrl, 'push', { ref: 'refs/heads/topic' })],
    'a form': [400, signed('payload=%7B%7D')],
    'deep nesting': [400, signed(`${'['.repeat(200_000)}${']'.repeat(200_000)}`)],
    'no number': [400, server.deliver(repoUrl, event, { pull_request: { number: '1/../2' } })],
    'another host': [422, server.deliver(otherHost.url(world.repoUrl), event, fields)],
    'no repository': [422, server.deliver(`${repoUrl}/../../api`, event, fields)],
  };
  for (const [name, [status, answer]] of Object.entries(answers)) expect((await answer).status, name).toBe(status);
  const size = 5 * 2 ** 20 + 1;
  expect(await statusOfRaw(server.url, `content-length: ${size}`, '')).toBe(413);
  expect(
    await statusOfRaw(server.url, 'transfer-encoding: chunked', `${size.toString(16)}\r\n${'x'.repeat(size)}`),
  ).toBe(413);
  expect(await slow).toBe(408);
  await server.idle();
  expect([...tapped.requests, ...otherHost.requests]).toEqual([]);
  expect(await server.stop()).toEqual({ exitCode: 0, stderr: '' });
});

test('a delivery that comes again is not read again, even after a restart', async () => {
  const { env, repoUrl, open, tapped } = await setUp();
  const change = await open();
  for (const [status, requests] of [
    [202, 2],
    [200, 0],
  ]) {
    const server = await serveInTest(env);
    await server.idle();
    tapped.clear();
    expect((await server.deliver(repoUrl, ...pullEvent(change), { id: 'same' })).status).toBe(status);
    await server.idle();
    expect(tapped.requests).toHaveLength(requests);
    await server.stop();
  }
});

test("GitLab's signing token covers the id, the time and the body", () => {
  const key = Buffer.from('a key of the tests');
  const signature = `v1,${createHmac('sha256', key).update('7.1700000000.{}').digest('base64')}`;
  const headers = new Headers({
    'webhook-id': '7',
    'webhook-timestamp': '1700000000',
    'webhook-signature': `v1,old ${signature}`,
  });
  const accepts = (body, secret = `whsec_${key.toString('base64')}`) =>
    gitlab.isAuthentic(headers, Buffer.from(body), secret);
  expect([accepts('{}'), accepts('{ }'), accepts('{}', SECRET)]).toEqual([true, false, false]);
});

test('it refuses to start when it is set up wrongly, and says why', async () => {
  const { env, writerEnv } = await setUp();
  const { url } = await serveInTest(env);
  const secret = { HEADLOCK_WEBHOOK_SECRET: SECRET };
  const cases = [
    [[], env, 'HEADLOCK_WEBHOOK_SECRET is not set'],
    [[], secret, 'no credential for any forge'],
    [[], { ...secret, GH_HOST: env.GH_HOST }, 'GH_ENTERPRISE_TOKEN'],
    [[], { ...secret, ...env, HEADLOCK_DASHBOARD_TOKEN: 'short' }, 'shorter than 16'],
    [[], { ...secret, ...env, HEADLOCK_READER_APP_ID: '1' }, 'HEADLOCK_READER_APP_KEY is not set'],
    [['--role', 'gate'], { ...secret, ...writerEnv }, "must not hold the writer's credential"],
    [['--role', 'writer'], env, "needs the writer's own credential"],
    [['--url', 'headlock.example'], { ...secret, ...env }, '--url is not a web address'],
    [['--port', new URL(url).port], { ...secret, ...env }, 'Cannot listen on port'],
  ];
  for (const [args, settings, message] of cases) {
    const { exitCode, stderr } = await headlock(['serve'].concat(args), { env: settings });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  }
});

test("Gitea's own signature header is enough, and only with the secret", () => {
  const isAuthentic = (secret) =>
    gitea.isAuthentic(
      new Headers({ 'x-gitea-signature': signatureOf('{}', secret).replace('sha256=', '') }),
      Buffer.from('{}'),
      SECRET,
    );
  expect([isAuthentic(SECRET), isAuthentic('another')]).toEqual([true, false]);
});
