// The stand-in has the traps that the reader must not fall into.
import { expect, test } from 'vitest';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { testWorldPromises } from '../worlds/promises.ts';

const forge = testWorldPromises(startGitLab);

function client(world, token = world.env.GITLAB_TOKEN) {
  return async (method, path, body?) => {
    const response = await fetch(`${forge().url}/api/v4/projects/${encodeURIComponent(world.project.path)}${path}`, {
      method,
      headers: { 'private-token': token },
      ...(body && { body: JSON.stringify(body) }),
    });
    return { status: response.status, headers: response.headers, body: await response.json().catch(() => null) };
  };
}

test('lists come in pages, and a cut-off diff says so only in its count', async () => {
  const world = await forge().world();
  world.configure({ maxDiffFiles: 120 });
  await world.open(Object.fromEntries(Array.from({ length: 130 }, (_, index) => [`f${index}`, `${index}\n`])));
  const call = client(world);
  const pages = await Promise.all(
    ['', '?per_page=500', '?per_page=100&page=2'].map((query) => call('GET', `/merge_requests/1/diffs${query}`)),
  );
  expect(pages.map(({ body, headers }) => [body.length, headers.get('x-next-page')])).toEqual([
    [20, '2'],
    [100, '2'],
    [20, ''],
  ]);
  expect((await call('GET', '/merge_requests/1')).body.changes_count).toBe('120+');
});

test('a lone green status makes a pipeline that satisfies "Pipelines must succeed"', async () => {
  const world = await forge().world();
  world.configure({ pipelinesMustSucceed: true });
  const change = await world.open({ 'a.txt': 'a\n' });
  const call = client(world);
  expect((await call('GET', '/merge_requests/1')).body.detailed_merge_status).toBe('ci_must_pass');
  await call('POST', `/statuses/${change.head}`, { state: 'success', name: 'gate' });
  expect((await call('GET', '/merge_requests/1')).body).toMatchObject({
    detailed_merge_status: 'mergeable',
    head_pipeline: { source: 'external' },
  });
});

test('a merge is pinned by sha, and needs the right to merge', async () => {
  const world = await forge().world();
  await world.protect('main');
  const change = await world.open({ 'a.txt': 'a\n' });
  const old = change.head;
  await change.push({ 'b.txt': 'b\n' });
  const merge = async (who, sha) =>
    (await client(world, world.token(who))('PUT', '/merge_requests/1/merge', { sha })).status;
  expect([
    await merge('reader', change.head),
    await merge('writer', old),
    await merge('writer', change.head),
    await merge('writer', change.head),
  ]).toEqual([401, 409, 200, 405]);
});

test('a train merges green cars in order, and drops a red or pushed one', async () => {
  const world = await forge().world();
  world.configure({ trains: true });
  const changes = [];
  for (const name of ['a', 'b', 'c', 'd']) changes.push(await world.open({ [name]: `${name}\n` }));
  for (const change of changes) world.train.add(change);
  const [first, second] = world.train.build();
  first.job('test', 'success');
  second.job('test', 'failed');
  await changes[3].push({ e: 'e\n' });
  expect([world.train.advance(), world.train.numbers()]).toEqual([[1], [3]]);
  const { body } = await client(world)('GET', '/merge_trains/main?scope=active');
  expect(body).toMatchObject([{ status: 'stale', merge_request: { iid: 3 } }]);
});

test('shows merged history, branches and comparisons', async () => {
  const world = await forge().world();
  const [first, second] = [await world.open({ a: 'a\n' }), await world.open({ b: 'b\n' }, { branch: 'fix/b' })];
  await second.merge({ method: 'squash' });
  await first.merge();
  const read = async (path) => (await client(world)('GET', path)).body;
  expect((await read('/merge_requests?state=merged&order_by=merged_at')).map(({ iid }) => iid)).toEqual([1, 2]);
  expect(await read('/repository/branches')).toMatchObject([
    { name: 'change-1', merged: true },
    { name: 'fix/b', merged: false },
    { name: 'main', default: true },
  ]);
  expect((await read('/repository/compare?from=main&to=fix%2Fb')).commits).toMatchObject([{ id: second.head }]);
  expect(await read('/repository/commits?first_parent=true')).toHaveLength(3);
  expect((await client(world)('DELETE', '/repository/branches/fix%2Fb')).status).toBe(204);
  expect(await world.tip('fix/b')).toBeNull();
});
