import { afterAll, afterEach, beforeEach, expect, test } from 'vitest';
import { startGitHub } from './github/index.ts';
import { tap } from './tap.ts';

const forge = await startGitHub();
afterAll(() => forge.stop());

let world, change, tapped;
beforeEach(async () => {
  world = await forge.world();
  change = await world.open({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  tapped = await tap(world);
});
afterEach(() => tapped.stop());

function send(path, options = {}) {
  const { GH_HOST, HEADLOCK_WRITER_TOKEN } = tapped.writerEnv;
  return fetch(`http://${GH_HOST}/api${path}`, {
    headers: { authorization: `token ${HEADLOCK_WRITER_TOKEN}` },
    ...options,
  });
}
const pull = (path = '', options?) => send(`/v3/repos/acme/${world.repo.name}/pulls/1${path}`, options);
const json = async (response) => (await response).json();

test('records requests and round trips, and makes links name itself', async () => {
  tapped.latency = 200;
  const [first, files] = await Promise.all([json(pull()), pull('/files?per_page=1')]);
  await pull('/merge', { method: 'PUT', body: '{}' });
  expect(first.html_url).toBe(tapped.url(change.url));
  expect(files.headers.get('link')).toContain(tapped.env.GH_HOST);
  expect(tapped.env.GH_HOST).not.toBe(world.env.GH_HOST);
  expect([tapped.requests.map(({ isWrite }) => isWrite), tapped.roundTrips]).toEqual([[false, false, true], 2]);
});

test.each([
  ['refused', 'TypeError', 'open'],
  ['reset', 'TypeError', 'merged'],
  ['500', 500, 'open'],
  ['502', 502, 'merged'],
  ['rate-limit', 429, 'open'],
  ['cut', 'TypeError', 'merged'],
  ['html', 'SyntaxError', 'open'],
  ['hang', 'TimeoutError', 'open'],
])('under %s a merge gets %s, and the change is %s', async (fault, outcome, state) => {
  tapped.fail(/^PUT/, fault);
  const got = await pull('/merge', { method: 'PUT', signal: AbortSignal.timeout(fault === 'hang' ? 1000 : 30_000) })
    .then(async (response) => (await response.json()) && response.status)
    .catch((error) => error.name);
  expect([got, await change.state(), tapped.requests[0].spoiled]).toEqual([outcome, state, true]);
});

test('spoils the content of only the request that it was told to', async () => {
  tapped.fail(2, 'drop-element');
  tapped.fail((request) => request.number > 2, 'partial');
  const query = `{ repository(owner: "acme", name: "${world.repo.name}") { pullRequests(first: 1) { nodes { id } } } }`;
  expect([(await json(pull('/files'))).length, (await json(pull('/files'))).length]).toEqual([2, 1]);
  expect(await json(send('/graphql', { method: 'POST', body: JSON.stringify({ query }) }))).toMatchObject({
    data: { repository: { pullRequests: null } },
    errors: [{ path: ['repository', 'pullRequests'] }],
  });
  await pull();
  expect(tapped.requests.map(({ spoiled }) => spoiled)).toEqual([false, true, true, false]);
});

test('hooks act just before and just after the forge answers', async () => {
  const heads = [];
  const push = async () => heads.push(await change.push({}));
  tapped.before(1, push);
  tapped.after(1, push);
  expect([(await json(pull())).head.sha, change.head]).toEqual(heads);
});
