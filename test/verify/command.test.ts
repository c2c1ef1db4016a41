import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { VERIFY_RESULT } from '../../src/features/verify/core/verification/result.ts';
import { verifyStatement } from '../../src/store/signing/envelope.ts';
import { generateKeyPair, parsePublicKeys } from '../../src/store/signing/keys.ts';
import { commit, folderOf, stateOf } from '../sandbox/folders.ts';
import { COMMAND, cleanEnvironment, scratchFile, scratchFolder } from '../support/cli.ts';
import { callOf, pinOf, script, verify } from './run.ts';

const withOutput = (output) => ({ steps: [{ args: ['{snapshot}'], output }] });

test('a shell script and the minimal policy pass, with the rest visibly missing', async () => {
  const verifier = script('test -f "$1/a.md"');
  const { exitCode, result, statuses, read } = await verify({ verifier });
  expect(exitCode).toBe(0);
  expect(result).toMatchObject({ verdict: 'pass', verifier: { sha256: pinOf(verifier) } });
  expect(Object.values(statuses)).toEqual(['pass', ...Array(6).fill('missing')]);
  expect(read('comment.md')).toContain(result.head.snapshot.projection);
  expect(read('comment.md')).toContain('| Witness | missing | optional |');
});

test.each([
  ['new', 'ok', 'BAD', 1],
  ['resolved', 'BAD', 'ok', 0],
  ['unchanged', 'BAD', 'BAD', 1],
  ['changed', 'BAD', 'BAD twice', 1],
])('a failing exit code is one aggregate: %s, and nothing of the contents shows', async (name, before, after, code) => {
  const [base, head] = [before, after].map((text) => folderOf({ 'hidden-name.md': `hidden text ${text}` }));
  const { exitCode, result, everything } = await verify({ base, head, verifier: script('! grep -r BAD "$1"') });
  expect(exitCode).toBe(code);
  expect(Object.entries(result.comparison).filter(([, { count }]) => count > 0)).toMatchObject([[name, { count: 1 }]]);
  expect(everything).not.toContain('hidden');
});

test('a verifier that wrecks its copy leaves the source as it was, and no copy behind', async () => {
  const [base, head, TMPDIR] = [folderOf({ 'a.md': 'one' }), folderOf({ 'd/a.md': 'two' }), scratchFolder()];
  commit(head);
  const before = [stateOf(base), stateOf(head)];
  const verifier = script('test -z "$GH_TOKEN" && rm -rf ./* ./.git && echo x > new');
  const { exitCode, result } = await verify({ base, head, verifier }, { env: { TMPDIR, GH_TOKEN: 'made-up' } });
  expect(exitCode).toBe(0);
  expect(result.head).toMatchObject({ kind: 'folder', commit: expect.stringMatching(/^\w{40}$/) });
  expect([stateOf(base), stateOf(head)]).toEqual(before);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('an interrupted run leaves no copy behind', async () => {
  const [TMPDIR, started] = [scratchFolder(), join(scratchFolder(), 'started')];
  const { args } = callOf({ verifier: script(`touch ${started}; sleep 30`) });
  const child = spawn(process.execPath, [COMMAND, ...args], { env: cleanEnvironment({ TMPDIR }) });
  await vi.waitUntil(() => existsSync(started), { timeout: 20_000 });
  child.kill('SIGTERM');
  await once(child, 'exit');
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test.each([
  ['garbage', 'echo hidden garbage', withOutput('json')],
  ['garbage', 'echo \'{"version":"2.1.0","runs":[]}\'', withOutput('sarif')],
  ['crashed', 'echo \'{"version":1,"dimensions":{"deterministic":"pass"}}\'; exit 3', withOutput('json')],
  ['flooded', 'yes hidden', {}],
  ['timed-out', 'sleep 30 & sleep 30', { limits: { time: '1s' } }],
  ['not-started', 'no-such-hidden-program', {}],
  ['altered', 'chmod u+w "$0"; echo "#" >> "$0"', {}],
])('a verifier that gives no answer denies: %s', async (fault, body, policy) => {
  const { exitCode, codes, result, everything } = await verify({ verifier: script(body), policy });
  expect([exitCode, codes, result.comparison]).toEqual([1, [`verifier-${fault}`], null]);
  expect(everything).not.toContain('hidden');
});

test('refused input denies, without naming the file', async () => {
  const base = folderOf({});
  symlinkSync('elsewhere', join(base, 'hidden'));
  const { exitCode, codes, everything } = await verify({ base });
  expect([exitCode, codes]).toEqual([1, ['symlink']]);
  expect(everything).toContain('On the base');
  expect(everything).not.toContain('hidden');
});

describe('a wrong call runs nothing and leaves no earlier result', () => {
  const WRONG = '0'.repeat(64);
  const inHead = (role) => {
    const head = folderOf({ file: '' });
    return { head, [role]: join(head, 'file') };
  };
  const besideHead = () => {
    const repository = folderOf({});
    commit(repository, { 'memory/a.md': '', 'trust.yml': '' });
    return { head: join(repository, 'memory'), trust: join(repository, 'trust.yml') };
  };
  const linkedFromHead = () => {
    const head = folderOf({});
    symlinkSync(scratchFile('trust.yml', ''), join(head, 'file'));
    return { head, trust: join(head, 'file') };
  };
  test.each([
    ['policy does not match its pin', () => ({ 'policy-sha256': WRONG })],
    ['verifier does not match its pin', () => ({ 'verifier-sha256': WRONG })],
    ['trust file does not match its pin', () => ({ trust: scratchFile('t', ''), 'trust-sha256': WRONG })],
    ['witness file does not match its pin', () => ({ witness: scratchFile('w', ''), 'witness-sha256': WRONG })],
    ['is not a SHA-256 digest', () => ({ 'verifier-sha256': '' })],
    ['does not pass the pins', () => ({ 'key-pin': generateKeyPair().id })],
    ['inside what is being verified', () => inHead('trust')],
    ['inside what is being verified', () => inHead('witness')],
    ['inside what is being verified', linkedFromHead],
    ['inside what is being verified', besideHead],
    ['neither a folder nor a commit', () => ({ head: 'no-such-thing' })],
    ['Did you mean "strict-team"', () => ({ policy: { profile: 'strict-tema' } })],
    ['Only the result for a commit', () => ({ key: scratchFile('k', generateKeyPair().privatePem) })],
  ])('%s', async (message, options) => {
    const out = folderOf({ 'result.json': '{}', 'result.dsse.json': '{}' });
    const { exitCode, stderr } = await verify({ out, verifier: script(`touch ${out}/ran`), ...options() });
    expect(stderr).toContain(message);
    expect([exitCode, readdirSync(out)]).toEqual([2, []]);
  });
});

test('results are never written into the source', async () => {
  const head = folderOf({ 'a.md': '' });
  const { exitCode } = await verify({ head, out: join(head, 'out') });
  expect([exitCode, readdirSync(head)]).toEqual([2, ['a.md']]);
});

describe('revisions', () => {
  test('are named, and the result is signed for the head commit', async () => {
    const repo = folderOf({});
    const [first, second] = [commit(repo, { other: 'BAD' }), commit(repo, { 'memory/a.md': 'ok' })];
    folderOf({ 'memory/a.md': 'BAD, but not committed' }, repo);
    const { privatePem, publicPem } = generateKeyPair();
    const options = { base: 'HEAD~1', head: 'main', policy: { path: 'memory' }, verifier: script('! grep -r BAD .') };
    const { exitCode, result, read } = await verify(options, { cwd: repo, env: { HEADLOCK_SIGNING_KEY: privatePem } });
    expect(exitCode).toBe(0);
    expect(result.base).toMatchObject({ kind: 'revision', label: 'HEAD~1', commit: first, snapshot: { files: 0 } });

    const { statement } = verifyStatement(VERIFY_RESULT, read('result.dsse.json'), parsePublicKeys(publicPem, 'key'));
    expect(statement.subject[0].digest).toEqual({ gitCommit: second });
    expect(statement.predicate).toEqual(result);
    expect(read('comment.md')).toContain(`\n\n<!-- ${read('result.dsse.json').trim()} -->`);
  });

  test('a path that the head lacks denies, and a folder cannot stand in for a branch', async () => {
    const repo = folderOf({});
    commit(repo, { 'main/a.md': '' });
    const sides = { base: 'main', head: 'main' };
    expect((await verify({ ...sides, repo, policy: { path: 'memroy' } })).codes).toEqual(['empty']);
    expect((await verify(sides, { cwd: repo })).stderr).toContain('both a folder and a revision');
  });
});

test.each(['folder', 'commit'])('a base %s over a limit is refused before the head is copied', async (kind) => {
  // Folders count, but not those that lead to the policy's path.
  const repo = folderOf({ 'a/b/c/one': '', 'a/b/c/two': '' });
  const sides = kind === 'folder' ? { base: repo, head: folderOf({ 'a/b/one': '' }) } : {};
  if (kind === 'commit') Object.assign(sides, { repo, base: commit(repo), head: commit(repo, { 'a/b/c/two': null }) });
  const within = (files) => verify({ ...sides, policy: { path: './a/b', limits: { files } } });
  expect((await within(2)).result).toMatchObject({
    reasons: [{ code: 'over-files', message: expect.stringContaining('On the base') }],
    head: { snapshot: null },
  });
  expect((await within(3)).exitCode).toBe(0);
});
