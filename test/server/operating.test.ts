// Full disks, readiness, containers, and what release 0.1 stored.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { execa } from 'execa';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { COMMAND, cleanEnvironment } from '../support/cli.ts';
import { respond } from '../worlds/tap.ts';
import { checkEvent, gateStatuses, policy, pullEvent, SECRET, until, untilStatus } from './running.ts';
import { onGitHub, serveInTest } from './setting.ts';

const setUp = onGitHub();
const works = (...command) => spawnSync(command[0], command.slice(1)).status === 0;
const readiness = async (server) => {
  const answer = await server.get('/readyz');
  return `${answer.status} ${await answer.text()}`;
};

// A limit on the size of its files makes each write fail, as a full disk does.
test.skipIf(!works('prlimit', '--version'))(
  'while the ledger cannot be written, red is set and green waits',
  async () => {
    const { env, repoUrl, open } = await setUp();
    const [change, unannounced, running] = [await open(), await open(), await open('running')];
    const server = await serveInTest(env, [repoUrl, '--sweep', '2s']);
    await untilStatus(running, 'pending');
    await server.idle();
    const limit = (size) => execFileSync('prlimit', ['--pid', String(server.pid), `--fsize=${size}:`]);
    limit(0);
    await change.review('alice', 'request-changes');
    await running.check('test', 'success');
    expect((await server.deliver(repoUrl, ...pullEvent(change))).status).toBe(503);
    await server.deliver(repoUrl, ...checkEvent(running));
    await untilStatus(change, 'failure');
    await unannounced.check('test', 'failure');
    await untilStatus(unannounced, 'failure');
    expect(await readiness(server)).toMatch(/^503 not ready\nstore: cannot be written/);
    expect(await server.metric('headlock_store_writable')).toBe(0);
    expect((await gateStatuses(running)).at(-1).state).toBe('pending');

    limit('unlimited');
    await untilStatus(running, 'success');
    expect(await readiness(server)).toMatch(/^200 ready\nstore: writable\nrepositories: 1 served, 0 cannot/);
    await until('the list', async () => (await server.metric('headlock_open_changes', 'hold')) === 2);
    expect(await server.stop()).toEqual({ exitCode: 0, stderr: '' });
  },
);

test.skipIf(!existsSync('/dev/full'))("with the log's disk full it works on, and stops when asked", async () => {
  const { env, repoUrl, open } = await setUp();
  const change = await open();
  const command = [process.execPath, COMMAND, 'serve', '--port', '0', '--sweep', '1s', repoUrl];
  const child = execa('sh', ['-c', 'exec "$@" >/dev/full', '-', ...command], {
    env: cleanEnvironment({ ...env, HEADLOCK_WEBHOOK_SECRET: SECRET }),
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await untilStatus(change, 'success');
  await change.check('test', 'failure');
  await untilStatus(change, 'failure');
  child.kill('SIGTERM');
  expect(await child).toMatchObject({ exitCode: 0, stderr: '' });
});

test("a writer's credential that stops working shows before any merge, also on the gate", async () => {
  const { env, writerEnv, repoUrl, tapped } = await setUp();
  const gate = await serveInTest(env, ['--role', 'gate', repoUrl]);
  const writer = await serveInTest(writerEnv, ['--role', 'writer', '--sweep', '1s']);
  await until('a check', () => gate.metric('headlock_writer_credential_ok'));
  expect(await gate.metric('headlock_repository_last_read_timestamp_seconds', repoUrl)).toBeGreaterThan(1e9);
  const isWriter = ({ headers }) => headers.authorization.includes(writerEnv.HEADLOCK_WRITER_TOKEN);
  tapped.fail(isWriter, respond(401, { message: 'Bad credentials' }));
  await until('the refusal', async () => (await gate.metric('headlock_writer_credential_ok')) === 0);
  expect(await readiness(gate)).toMatch(/^200 ready[^]*writer: credential does not work/);
  expect(await readiness(writer)).toMatch(/^503 not ready/);
});

test('--host picks the address', async () => {
  const { env } = await setUp();
  const host = process.platform === 'linux' ? '127.0.0.2' : '127.0.0.1';
  const server = await serveInTest(env, ['--host', host]);
  expect([new URL(server.url).hostname, (await server.get('/healthz')).status]).toEqual([host, 200]);
});

const AS_UNKNOWN_USER = [
  'unshare',
  '--map-user=54321',
  'env',
  '-u',
  'HOME',
  '-u',
  'XDG_STATE_HOME',
  '-u',
  'XDG_CACHE_HOME',
];

test.skipIf(!works(...AS_UNKNOWN_USER, 'true'))('with no home folder, a named ledger and key are enough', async () => {
  const { writerEnv, repoUrl, open } = await setUp(policy('enforce'));
  const change = await open();
  const env = { ...writerEnv, HEADLOCK_SIGNING_KEY: generateKeyPair().privatePem };
  const server = await serveInTest(env, [repoUrl], { wrapper: AS_UNKNOWN_USER });
  await until('the merge', async () => (await change.state()) === 'merged');
  expect(server.log.filter(({ level }) => level !== 'info')).toEqual([]);
});

test('the tasks, list and history of release 0.1 are kept, and a renamed repository is listed once', async () => {
  const [listing, waiting] = [await setUp(), await setUp()];
  const { env, repoUrl, open, rename, world, tapped } = listing;
  const [change, untouched] = [await open(), await waiting.open()];
  const first = await serveInTest(env, [repoUrl]);
  await untilStatus(change, 'success');
  await first.stop();

  const site = { forge: 'github', baseUrl: new URL(repoUrl).origin, repo: `acme/${waiting.world.repo.name}` };
  const task = JSON.stringify({ kind: 'judge', site, number: untouched.number });
  const file = new Libsql(`${env.HEADLOCK_LEDGER}.serve`);
  file.exec(`
    drop table headlock_repositories; drop table headlock_writers; alter table headlock_changes drop column green;
    alter table headlock_changes drop column bound_status; drop table headlock_groups;
    drop table headlock_serve; create table headlock_serve (format integer primary key);
    insert into headlock_serve values (1);
    update headlock_changes set repo = 'acme/${world.repo.name}'; update headlock_history set repo = 'acme/${world.repo.name}';
    insert into headlock_changes select forge, 'acme/upgraded', number, head, state, verdict, status, digest, at, summary, detail, act from headlock_changes;
    delete from headlock_tasks; insert into headlock_tasks (key, lane, task, due) values ('old', 'judge', '${task}', 0);`);
  file.close();
  rename('acme/upgraded');
  await change.check('test', 'failure');
  tapped.clear();

  const server = await serveInTest(env);
  await untilStatus(change, 'failure');
  await untilStatus(untouched, 'success');
  await server.idle();
  expect(await server.metric('headlock_open_changes')).toBe(2);
  const page = await (await server.get(`/changes/github/acme/upgraded/${change.number}`)).text();
  expect(page).toMatch(/History[^]*badge hold[^]*badge allow/);
});
