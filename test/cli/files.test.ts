// The files that a user names: what is written replaces them whole, and what is read is bounded.
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { COMMAND, cleanEnvironment, headlock, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';

const EVIDENCE = join(ROOT, 'examples/evidence/clean.json');
const SAVE = ['check', EVIDENCE, '--save'];

/** In `script`, "$@" is the command. */
const inShell = (script, args, cwd = scratchFolder()) =>
  execa('sh', ['-c', script, 'sh', process.execPath, COMMAND, ...args], {
    cwd,
    env: cleanEnvironment(),
    extendEnv: false,
    reject: false,
  });

test('a write that is cut short leaves the earlier file, and nothing beside it', async () => {
  const path = scratchFile('saved.json', 'earlier');
  for (const name of [path, `${path}.new`]) {
    const { exitCode, stderr } = await inShell('trap "" XFSZ; ulimit -f 1; exec "$@"', [...SAVE, name]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`Cannot write ${name}`)]);
  }
  expect([readFileSync(path, 'utf8'), readdirSync(dirname(path))]).toEqual(['earlier', ['saved.json']]);
});

test('a replaced file keeps its permissions and the link to it', async () => {
  const path = scratchFile('saved.json', 'earlier');
  chmodSync(path, 0o660);
  symlinkSync(path, `${path}.link`);
  expect((await headlock([...SAVE, `${path}.link`])).exitCode).toBe(0);
  expect([lstatSync(`${path}.link`).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o660]);
  expect((await headlock(['check', path])).exitCode).toBe(0);
});

test.each([
  ['a pipe', '"$@" /dev/stdout | cat'],
  ['whatever the caller opened', '"$@" /dev/stdout'],
  ['a named pipe', 'mkfifo pipe; "$@" pipe > report & cat pipe; wait; cat report'],
  ['a file that standard output is sent to', '"$@" /dev/stdout > log; cat log'],
])('evidence can be saved to %s', async (_, script) => {
  const path = scratchFile('saved.json', '');
  const { stdout: report } = await headlock([...SAVE, path]);
  expect((await inShell(script, SAVE)).stdout).toBe(readFileSync(path, 'utf8') + report);
});

test('a log that standard output is added to keeps what it had', async () => {
  const { stdout } = await inShell('echo earlier > log; "$@" /dev/stdout >> log; cat log', SAVE);
  expect(stdout).toMatch(/^earlier\n\{/);
});

test('a pipe is held to the limit of a file', async () => {
  const { exitCode, stderr } = await inShell('head -c 5000000 /dev/zero | "$@"', ['calibrate', '/dev/stdin']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('/dev/stdin is over the limit of 4 MB')]);
});
