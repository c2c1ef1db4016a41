import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { HttpClient } from '../../src/forges/http/client.ts';
import { clocksAt } from '../../src/forges/http/clock.ts';
import { listen } from '../worlds/loopback.ts';

/** A client whose server gives the answers in turn, and the last one from then on. */
async function serving(...answers) {
  const seen = [];
  const { url, close } = await listen(
    createServer((request, response) => {
      seen.push(request.url);
      answers[Math.min(seen.length, answers.length) - 1](response, request);
    }),
  );
  onTestFinished(close);
  const credential = { token: 'secret-token', source: 'A_TOKEN' };
  const client = new HttpClient({
    baseUrl: url,
    headers: { authorization: credential.token },
    credential,
    timeoutMs: 1000,
  });
  return { client, seen, url, get: () => client.get('/a', z.array(z.number())) };
}

const answer =
  (status, body = '', headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(body);
const OK = answer(200, '[1]');

test('a read is tried three times, and no more', async () => {
  expect(await (await serving(answer(502), answer(200, '[1'), OK)).get()).toEqual([1]);
  const { get, seen } = await serving(answer(503));
  await expect(get()).rejects.toMatchObject({ status: 503, transient: true });
  expect(seen).toHaveLength(3);
});

test('a refusal, a time-out and a write are not repeated', async () => {
  for (const [reply, act, message] of [
    [answer(404), ({ get }) => get(), /HTTP 404/],
    [(response) => response.write('['), ({ get }) => get(), /within 1 s/],
    [answer(502), ({ client }) => client.write('POST', '/a', {}), /HTTP 502/],
  ]) {
    const server = await serving(reply, OK);
    await expect(act(server)).rejects.toThrow(message);
    expect(server.seen).toHaveLength(1);
  }
});

test('a short rate limit is waited for, and a long one is reported with its end', async () => {
  expect(await (await serving(answer(429, '', { 'retry-after': '0' }), OK)).get()).toEqual([1]);
  const reset = Math.floor(Date.now() / 1000) + 600;
  const { get } = await serving(answer(403, '', { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset }), OK);
  await expect(get()).rejects.toMatchObject({ retryAt: new Date(reset * 1000).toISOString() });
});

test('a redirect is followed on the same host only', async () => {
  expect(await (await serving(answer(301, '', { location: '/b' }), OK)).get()).toEqual([1]);
  const other = await serving(OK);
  await expect((await serving(answer(302, '', { location: `${other.url}/a` }))).get()).rejects.toThrow(
    /which the token is not for/,
  );
  expect(other.seen).toEqual([]);
});

test('a token that the server echoes reaches no message', async () => {
  const { get } = await serving((response, request) =>
    answer(401, JSON.stringify({ message: `bad ${request.headers.authorization}` }))(response),
  );
  await expect(get()).rejects.toThrow(/refused the token in A_TOKEN \(HTTP 401, bad \[token\]\)/);
});

test('a compressed answer is read, up to the limit', async () => {
  const zipped = (body) => answer(200, gzipSync(body), { 'content-encoding': 'gzip' });
  expect(await (await serving(zipped('[2]'))).get()).toEqual([2]);
  await expect((await serving(zipped(Buffer.alloc(65 * 2 ** 20)))).client.write('POST', '/a')).rejects.toThrow(
    /No answer/,
  );
});

test("a rate limit's end is read by the forge's clock", async () => {
  const forgeNow = Date.now() - 7_200_000;
  const reset = String(Math.floor(forgeNow / 1000) + 600);
  const headers = { date: new Date(forgeNow).toUTCString(), 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
  const { retryAt } = await (await serving(answer(403, '{}', headers))).get().catch((error) => error);
  expect(Math.round((Date.parse(retryAt) - Date.now()) / 60_000)).toBe(10);
});

test('an answer that was dated when its request was sent shows no skew, nor does one with a garbled date', async () => {
  const datedNow = (response) => answer(200, '[]', { date: new Date().toUTCString() })(response);
  const { get, url } = await serving(datedNow, answer(200, '[]', { date: 'soon' }));
  await get();
  await get();
  expect(clocksAt(url).leadMs).toBe(0);
});
