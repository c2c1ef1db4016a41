import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { COMMAND, cleanEnvironment, headlock, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { readyChange } from '../support/judging.ts';
import { grantingWorld, isMerge, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { respond, tap } from '../worlds/tap.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function scene(policy) {
  const world = await grantingWorld(forge, policy);
  return { world, change: await readyChange(world), env: writerIn(world).env };
}

test('the commands of merging.md run, under the policy that it shows', async () => {
  const page = readFileSync(join(ROOT, 'docs/merging.md'), 'utf8');
  const blocks = (language) =>
    [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map((block) => block[1]);
  const world = await forge.world();
  await world.commit({ '.headlock.yml': blocks('yaml')[0].replace(/until: \S+/, 'until: 2099-01-01') });
  await world.commit({ 'r.txt': 'r\n' }, { branch: 'release' });
  world.ruleset({ mergeQueue: true, branches: ['release'] });
  const changes = [];
  for (const name of ['a', 'b']) changes.push(await readyChange(world, { [name]: 'x\n' }, { by: 'coder[bot]' }));
  (await readyChange(world, undefined, { base: 'release' })).enqueue();
  const [group] = world.queue.form('release');
  await group.check('test', 'success');
  const bin = scratchFolder();
  symlinkSync(COMMAND, join(bin, 'headlock'));
  const env = cleanEnvironment({ ...world.writerEnv, PATH: `${bin}:${process.env.PATH}`, GROUP_SHA: group.head });
  const script = blocks('sh')
    .join('\n')
    .replaceAll('https://github.com/OWNER/REPO', world.repoUrl)
    .replaceAll('/pull/7', '/pull/1');
  const { stdout } = await execa('sh', ['-ec', script], { cwd: scratchFolder(), env, extendEnv: false });
  expect(stdout).toMatch(/^MERGED[^]*^ALLOW {2}Merge group[^]*^VERIFIED/m);
  expect(await Promise.all(changes.map((change) => change.state()))).toEqual(['merged', 'open']);
});

test('the exit code says whether it merged, and --wait goes on until it does', async () => {
  const { world, change } = await scene();
  await change.check('test', 'running');
  const wire = await tap(world);
  const env = { ...writerIn(world, { wire }).env, HEADLOCK_AGENT_MODEL: 'model-1' };
  const run = (...flags) => headlock(['merge', wire.url(change.url), '--format', 'json', ...flags], { env });
  expect((await run()).exitCode).toBe(8);
  wire.after(2, () => change.check('test', 'success'));
  const merged = await run('--wait', '--harness', 'harness-1');
  expect([merged.exitCode, merged.json()]).toMatchObject([
    0,
    { action: 'merged', verdict: 'allow', head: change.head, receipt: 4 },
  ]);
  expect((await run()).exitCode).toBe(1);
  const shown = await headlock(['receipt', 'show', '4', '--format', 'json'], { env });
  expect(shown.json().receipt.agent).toEqual({ harness: 'harness-1', model: 'model-1' });
  await wire.stop();
});

test('after a 502 the base is inspected, and a change that is on it is not merged a second time', async () => {
  const { world, change } = await scene();
  const wire = await tap(world);
  const { env } = writerIn(world, { wire });
  const run = async () => (await headlock(['merge', wire.url(change.url), '--format', 'json'], { env })).json().outcome;
  wire.fail(isMerge, respond(502, { message: 'Bad Gateway' }));
  wire.after(isMerge, () =>
    world.commit({ 'src/app.ts': 'export const app = 1;\n' }, { message: `Add it (#${change.number})` }),
  );
  expect([await run(), await run(), await run()]).toMatchObject([
    { status: 'unknown', code: 'merge-unclear' },
    { status: 'unknown', code: 'merge-on-base' },
    { status: 'unknown', code: 'merge-on-base' },
  ]);
  expect(wire.requests.filter(isMerge)).toHaveLength(1);
  await wire.stop();
});

test.each([
  ['HEADLOCK_SIGNING_KEY', () => ({ HEADLOCK_SIGNING_KEY: '-----BEGIN PRIVATE KEY-----' })],
  ['ledger.db', () => ({ HEADLOCK_LEDGER: scratchFile('ledger.db', 'Not a database. '.repeat(100)) })],
  ['HEADLOCK_APP_KEY', () => ({ HEADLOCK_APP_ID: '1', HEADLOCK_APP_KEY: 'no-such-file.pem' })],
  ['HEADLOCK_WRITER_TOKEN', () => ({ HEADLOCK_WRITER_TOKEN: 'revoked' })],
])('a bad %s is named, and nothing merges', async (name, bad) => {
  const { change, env } = await scene();
  const { exitCode, stderr } = await headlock(['merge', change.url], { env: { ...env, ...bad() } });
  expect([exitCode, stderr, await change.state()]).toEqual([2, expect.stringContaining(name), 'open']);
});

test('an intent that cannot be stored is not acted on', async () => {
  const { world, change, env } = await scene();
  await headlock(['merge', (await world.open({ 'a.txt': 'a\n' })).url], { env });
  const limited = ['-c', 'trap "" XFSZ; ulimit -f 1; exec "$@"', 'sh', process.execPath, COMMAND, 'merge', change.url];
  const { exitCode, stderr } = await execa('sh', limited, {
    env: cleanEnvironment(env),
    extendEnv: false,
    reject: false,
  });
  expect([exitCode, stderr, await change.state()]).toEqual([2, expect.stringMatching(/space/), 'open']);
});

test.runIf(existsSync('/dev/full'))('a full disk under the output says to free space', async () => {
  const { change, env } = await scene();
  const redirected = ['-c', 'exec "$@" > /dev/full', 'sh', process.execPath, COMMAND, 'check', change.url];
  const { exitCode, stderr } = await execa('sh', redirected, {
    env: cleanEnvironment(env),
    extendEnv: false,
    reject: false,
  });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Free some space')]);
});

test.each([
  ['a key that keygen has made', true],
  ['no key', false],
])('with %s and no setting, one key signs the receipt and the checkpoint', async (_name, makesKey) => {
  const { world, change } = await scene();
  const env = { ...world.writerEnv, HOME: scratchFolder() };
  const run = (...args) => headlock(args, { env });
  const made = makesKey && (await run('keygen', '--format', 'json')).json().publicPath;
  await run('merge', change.url);
  const keyless = await run('receipt', 'verify', '4');
  const [, named] = /--key (\S+\.pub)/.exec(keyless.stderr);
  expect([keyless.exitCode, named]).toEqual([2, made || named]);
  const checkpoint = scratchFile('checkpoint.json', (await run('ledger', 'checkpoint')).stdout);
  expect((await run('receipt', 'verify', '4', '--key', named)).exitCode).toBe(0);
  expect((await run('ledger', 'verify', '--checkpoint', checkpoint, '--key', named)).exitCode).toBe(0);
});
