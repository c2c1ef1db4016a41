// A repository is its id, and the list, the verdicts and the links follow what happens to it.
import { expect, test } from 'vitest';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { checkEvent, gateStatuses, policy, pullEvent, repoIds, until, untilStatus } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();
const listed = (server) => server.metric('headlock_open_changes');
const untilListed = (server, count) => until(`${count} listed`, async () => (await listed(server)) === count);
const untilLink = (change, link) => until(link, async () => (await gateStatuses(change)).at(-1)?.targetUrl === link);

test.each([
  ['a rename', 'acme/renamed', true],
  ['a transfer', 'other/moved', true],
  ['a rename that no event tells of', 'acme/silent', false],
])('after %s a status still turns red, and is listed once', async (_name, name, isAnnounced) => {
  const { env, repoUrl, open, rename } = await setUp();
  const [change, other] = [await open(), await open()];
  const server = await serveInTest(env, [repoUrl]);
  await untilListed(server, 2);
  await server.idle();
  const newUrl = rename(name);
  await change.check('test', 'failure');
  await server.deliver(isAnnounced ? newUrl : repoUrl, ...checkEvent(change));
  await untilStatus(change, 'failure');
  await untilLink(other, `${server.url}/changes/github/${name}/${other.number}`);
  await server.idle();
  expect(await listed(server)).toBe(2);
  expect((await server.get(`/changes/github/${name}/${change.number}`)).status).toBe(200);
});

test('a new repository that takes an old name inherits nothing, and the old one is still served', async () => {
  const { env, repoUrl, open, rename, github, world } = await setUp();
  const { name } = world.repo;
  const change = await open();
  const server = await serveInTest(env, [repoUrl]);
  await untilStatus(change, 'success');
  rename('acme/former');
  const heir = await github.world({ name });
  await heir.commit({ '.headlock.yml': policy() });
  const unrelated = await heir.open({ 'a.ts': '' });
  await unrelated.check('test', 'success');
  await change.check('test', 'failure');
  // It was sent before the rename, and arrives late.
  await server.deliver(repoUrl, ...checkEvent(change));
  await untilStatus(change, 'failure');
  await server.idle();
  expect(await gateStatuses(unrelated)).toEqual([]);

  repoIds.set(repoUrl, heir.repo.id);
  await server.deliver(repoUrl, ...pullEvent(unrelated));
  await untilStatus(unrelated, 'success');
  expect(await listed(server)).toBe(2);
  expect(await (await server.get(`/changes/github/acme/${name}/1`)).text()).not.toContain(change.head.slice(0, 7));
});

test("a repository is served from its first event, even a check's", async () => {
  const { env, repoUrl, open } = await setUp();
  const server = await serveInTest(env);
  const change = await open();
  await server.deliver(repoUrl, ...checkEvent(change));
  await server.idle();
  expect((await gateStatuses(change)).map(({ state }) => state)).toEqual(['success']);
});

test('a deleted repository leaves the list and the metrics', async () => {
  const { env, repoUrl, open, github, world } = await setUp();
  await open();
  const server = await serveInTest(env, [repoUrl]);
  await untilListed(server, 1);
  github.site.repos.delete(`acme/${world.repo.name}`);
  // The stand-in names a new repository by counting them.
  await github.world({ name: 'filler' });
  await server.deliver(repoUrl, 'repository', { action: 'deleted' });
  await untilListed(server, 0);
  await server.idle();
  expect(await (await server.get('/metrics')).text()).not.toContain(repoUrl);
});

test('a new default branch brings its policy, whichever event shows it', async () => {
  const { env, repoUrl, open, world } = await setUp();
  const [change, other] = [await open(), await open()];
  const server = await serveInTest(env, [repoUrl]);
  await untilStatus(change, 'success');
  await server.idle();
  await world.commit(
    { '.headlock.yml': policy('shadow', '{ id: seen, approvals: { count: 1 } }') },
    { branch: 'next' },
  );
  world.repo.defaultBranch = 'next';
  await server.deliver(repoUrl, ...pullEvent(other), { branch: 'next' });
  await server.idle();
  expect((await untilStatus(change, 'pending')).description).toContain('approval');
});

test('links follow --url, and servers with other addresses do not rewrite them', async () => {
  const { env, repoUrl, open, world } = await setUp();
  const change = await open();
  const path = `/changes/github/acme/${world.repo.name}/${change.number}`;
  const servers = [];
  async function expectWrites(count) {
    const own = (await gateStatuses(change)).at(-1);
    for (const server of servers) {
      await server.deliver(repoUrl, ...pullEvent(change));
      await server.deliver(repoUrl, 'status', { sha: change.head, ...own });
      await server.idle();
    }
    expect(await gateStatuses(change)).toHaveLength(count);
  }
  servers.push(await serveInTest(env, [repoUrl]), await serveInTest(env));
  await untilStatus(change, 'success');
  for (let round = 0; round < 3; round++) await expectWrites(1);
  for (const server of servers.splice(0)) await server.stop();

  for (const [index, url] of ['https://one.example', 'https://two.example'].entries()) {
    servers.push(await serveInTest(env, ['--url', url, '--sweep', '1s']));
    await untilLink(change, url + path);
    await expectWrites(2 + index);
  }
});

test("two servers with different forges' tokens on one ledger leave each other's tasks", async ({ onTestFinished }) => {
  const gitlab = await startGitLab();
  onTestFinished(() => gitlab.stop());
  const project = await gitlab.world();
  const { env, repoUrl, open } = await setUp();
  const first = await serveInTest(env, [repoUrl, '--sweep', '1s']);
  const second = await serveInTest({ ...project.env, HEADLOCK_LEDGER: env.HEADLOCK_LEDGER }, [
    '--sweep',
    '1s',
    project.repoUrl,
  ]);
  const sweeps = (server) => server.metric('headlock_task_seconds_count', 'kind="sweep",result="done"');
  for (const server of [first, second]) await until('five sweeps', async () => (await sweeps(server)) >= 5);
  await untilStatus(await open(), 'success');
  expect([...first.log, ...second.log].filter(({ level }) => level !== 'info')).toEqual([]);
});
