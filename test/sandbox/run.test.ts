import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { confine } from '../../src/system/confine.ts';
import { isUnchanged, pinFile } from '../../src/features/verify/sandbox/pinned.ts';
import { runBounded } from '../../src/system/process.ts';
import { withWorkspace } from '../../src/system/workspace.ts';
import { scratchFile, scratchFolder } from '../support/cli.ts';

const run = (command, limits = {}, options = {}) =>
  withWorkspace(limits, async (workspace) => {
    const confinement = await confine(workspace);
    const finished = await confinement.run(command, { cwd: workspace.root, ...options });
    return { ...finished, network: confinement.network, text: finished.stdout.toString() };
  });

afterEach(() => vi.unstubAllEnvs());

test('gives the exit code and output, and passes input', async () => {
  expect(await run(['sh', '-c', 'cat; exit 3'], {}, { input: 'hello' })).toMatchObject({
    ending: 'exited',
    exitCode: 3,
    text: 'hello',
  });
});

test('inherits no variable', async () => {
  vi.stubEnv('GH_TOKEN', 'made-up');
  const { text } = await run(['env']);
  expect(text.match(/^\w+/gm).sort()).toEqual(['HOME', 'LANG', 'PATH', 'TMPDIR', 'TZ']);
});

test('a missing program is not an exit code', async () => {
  expect(await run(['no-such-program'])).toMatchObject({ ending: 'not-started', exitCode: null });
});

test.each(['yes', 'yes >&2'])('ends a flood: %s', async (script) => {
  const { ending, stdout, stderr } = await run(['sh', '-c', script], { outputBytes: 100_000 });
  expect(ending).toBe('flooded');
  expect(stdout.length + stderr.length).toBeLessThanOrEqual(100_000);
});

const bare = (command, { timeMs }) =>
  runBounded(command[0], command.slice(1), { cwd: '/', env: { PATH: process.env.PATH }, timeMs, outputBytes: 1000 });

test.each([
  ['confined', 'timed-out', run, 'wait'],
  ['confined', 'exited', run, 'sleep 0.3'],
  ['with no wrapper', 'timed-out', bare, 'wait'],
  ['with no wrapper', 'exited', bare, 'sleep 0.3'],
])('%s, no child outlives a program that %s', async (_how, ending, start, last) => {
  const beat = join(scratchFolder(), 'beat');
  const script = `(for i in $(seq 200); do echo >> ${beat}; sleep 0.05; done) & ${last}`;
  expect((await start(['sh', '-c', script], { timeMs: ending === 'exited' ? 20_000 : 800 })).ending).toBe(ending);
  await sleep(100);
  const { size } = statSync(beat);
  await sleep(250);
  expect(statSync(beat).size).toBe(size);
});

test("reaches this test's server only if it says that the network is open", async () => {
  const server = createServer((socket) => socket.end());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const command = ['node', '-e', `require('net').connect(${server.address().port}, '127.0.0.1').resume()`];
  const [outside, inside] = [await bare(command, { timeMs: 20_000 }), await run(command)];
  server.close();
  expect(outside.exitCode).toBe(0);
  expect(inside.exitCode).toBe(inside.network === 'denied' ? 1 : 0);
});

test('a pinned copy does not follow its source, and a changed copy is noticed', async () => {
  const path = scratchFile('tool', 'one');
  await withWorkspace({}, async (workspace) => {
    const file = { role: 'verifier', path, sha256: sha256('one'), maxMegabytes: 1 };
    const copy = await pinFile(workspace, file);
    writeFileSync(path, 'two');
    expect(readFileSync(copy.path, 'utf8')).toBe('one');
    await expect(pinFile(workspace, file)).rejects.toThrow('does not match its pin');
    expect([await isUnchanged(copy), await isUnchanged({ ...copy, path })]).toEqual([true, false]);
  });
});

test('the workspace is private, and is removed after a failure', async () => {
  let root;
  const work = withWorkspace({}, async (workspace) => {
    root = workspace.root;
    expect(statSync(root).mode & 0o777).toBe(0o700);
    await (await confine(workspace)).run(['sh', '-c', 'mkdir -p a/b && chmod 0 a'], { cwd: root });
    throw new Error('failed');
  });
  await expect(work).rejects.toThrow('failed');
  expect(existsSync(root)).toBe(false);
});
