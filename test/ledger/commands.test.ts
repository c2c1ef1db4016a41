import { existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { loadSigningKey } from '../../src/store/ledger-keys.ts';
import { envelopeText } from '../../src/store/signing/envelope.ts';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { COMMAND, cleanEnvironment, headlock, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { tamper } from './contract.ts';
import { claim, ledgerAt, newFile, note, REPO } from './fixtures.ts';

const pair = generateKeyPair();
const ledgerCommand = (env, ...args) => headlock(['ledger', ...args], { env });
const trusting = (checkpoints, publicPem = pair.publicPem) => [
  '--checkpoint',
  scratchFile('checkpoints.jsonl', checkpoints),
  '--key',
  scratchFile('key.pub', publicPem),
];
const checkpointOf = (env) => ledgerCommand({ ...env, HEADLOCK_SIGNING_KEY: pair.privatePem }, 'checkpoint');

async function faultOf(env, ...args) {
  const result = await ledgerCommand(env, 'verify', '--format', 'json', ...args);
  expect(result.exitCode).toBe(result.json().intact ? 0 : 1);
  return result.json().fault?.code ?? null;
}

test('runs the commands of its manual', async () => {
  const { env } = await ledgerAt(newFile(), 3);
  const manual = readFileSync(join(ROOT, 'docs/ledger.md'), 'utf8');
  const commands = manual.match(/^headlock (?!ledger move).*/gm);
  const script = [`set -e; headlock() { "${process.execPath}" "${COMMAND}" "$@"; }`, ...commands].join('\n');
  const { stdout } = await execa('sh', ['-c', script], {
    cwd: scratchFolder(),
    env: cleanEnvironment(env),
    extendEnv: false,
  });
  expect(stdout).toContain(`note  ${REPO}#3`);
  expect(stdout).toContain('"text": "note 2"');
  expect(stdout).toContain('Signed up to entry 3, by 1 checkpoint.');
});

test('refuses a line that is longer than any entry', async () => {
  const file = scratchFile('ledger.jsonl', '');
  truncateSync(file, 129 * 2 ** 20);
  const { exitCode, stderr } = await ledgerCommand({}, 'verify', file);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('a line is over the limit of 128 MB')]);
});

test('reads a missing ledger without creating anything', async () => {
  const env = { HOME: scratchFolder() };
  expect(await ledgerCommand(env, 'list')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(env.HOME) });
  for (const args of [['verify'], ['show', '1'], ['export', '--out', join(env.HOME, 'out')]])
    expect(await ledgerCommand(env, ...args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(/no ledger/),
    });
  expect(readdirSync(env.HOME)).toEqual([]);
});

test("lists by filter, and shows others' text as text", async () => {
  const { env, ledger } = await ledgerAt(newFile(), 3);
  await ledger.append(claim, { repo: 'x/\u001b[2J', at: '2020-01-01T00:00:00Z', body: { by: '\u009b2J\u202e' } });
  const listed = async (...args) =>
    (await ledgerCommand(env, 'list', '--format', 'json', ...args)).json().entries.map(({ seq }) => seq);
  expect(await listed('--repo', 'Acme/App.git', '--limit', '2')).toEqual([3, 2]);
  expect(await listed('--since', '2021-01-01', '--number', '1', '--kind', 'note', '--kind', 'claim')).toEqual([1]);
  expect((await ledgerCommand(env, 'list', '--since', '1/2/2027')).stderr).toMatch(/Cannot read --since/);
  for (const args of [['list'], ['show', '4']])
    expect((await ledgerCommand(env, ...args)).stdout).toMatch(/^[\n -~]+$/);
});

test.each([
  'postgres://user:hunter2@127.0.0.1:port/db',
  'postgres://127.0.0.1:1/hunter2@127.0.0.1/db',
  'postgres:/user:hunter2@127.0.0.1/db',
  'mysql://user:hunter2@127.0.0.1/db',
  'host=127.0.0.1 password=hunter2',
])('refuses %s without repeating it', async (location) => {
  const { exitCode, stderr } = await ledgerCommand({ HEADLOCK_LEDGER: location, HEADLOCK_DEBUG: '1' }, 'list');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('percent-encoded')]);
  expect(stderr).not.toContain('hunter2');
});

describe('checkpoints', () => {
  test('expose a tail cut off with the head set back, and a rebuilt chain', async () => {
    const { env, ledger } = await ledgerAt(newFile(), 5);
    const trust = trusting((await checkpointOf(env)).stdout);
    const { hash } = await ledger.last(note, { seq: 4 });
    await tamper(
      ledger,
      'delete from headlock_entries where seq = 5',
      `update headlock_head set seq=4, hash='${hash}'`,
    );
    expect(await faultOf(env)).toBeNull();
    expect(await faultOf(env, ...trust)).toBe('cut-off');
    await ledger.append(note, { repo: REPO, body: { text: 'another' } });
    expect(await faultOf(env, ...trust)).toBe('rewritten');
  });

  test('count only whole, and from a key that the caller gives', async () => {
    const { env } = await ledgerAt(newFile(), 2);
    const { stdout } = await checkpointOf(env);
    const altered = envelopeText({ ...JSON.parse(stdout), payload: 'e30=' });
    expect(await faultOf(env, ...trusting(`\ufeff${stdout}\r\n\r\n${stdout}\r\n`))).toBeNull();
    expect(await faultOf(env, ...trusting(`${stdout}\n${altered}`))).toBe('checkpoint-bad-signature');
    expect(await faultOf(env, ...trusting(stdout, generateKeyPair().publicPem))).toBe('checkpoint-untrusted-key');
    for (const args of [trusting(''), trusting(stdout).slice(0, 2), trusting(stdout, pair.privatePem)])
      expect((await ledgerCommand(env, 'verify', ...args)).exitCode).toBe(2);
  });

  test('are not signed for a damaged ledger', async () => {
    const { env, ledger } = await ledgerAt(newFile(), 3);
    await tamper(ledger, 'delete from headlock_entries where seq = 2');
    expect(await checkpointOf(env)).toMatchObject({
      exitCode: 2,
      stdout: '',
      stderr: expect.stringMatching(/entry 2/),
    });
  });
});

describe('an export', () => {
  test('verifies only whole', async () => {
    const { env } = await ledgerAt(newFile(), 3);
    const { stdout } = await ledgerCommand(env, 'export');
    const [header, a, b, c] = stdout.split('\n');
    const check = (...lines) => faultOf({}, scratchFile('ledger.jsonl', lines.join('\r\n')));
    expect(await check(`\ufeff${header}`, a, '', b, c, '')).toBeNull();
    expect(await check(header, a, b)).toBe('cut-off');
    expect(await check(header, b, a, c)).toBe('missing');
    expect(await check(header, a, b.replace('note 2', 'note 9'), c)).toBe('edited');
    expect(await check(header, a, b, c.slice(0, 50))).toBe('damaged');
    const refusal = async (text) => (await ledgerCommand({}, 'verify', scratchFile('x', text))).stderr;
    expect(await refusal(header.replace('"format":1', '"format":2'))).toMatch(/format 2/);
    expect(await refusal('')).toMatch(/does not begin as a ledger export/);
  });

  test('overwrites no file', async () => {
    const { env } = await ledgerAt(newFile(), 3);
    expect((await ledgerCommand(env, 'export', '--out', env.HEADLOCK_LEDGER)).exitCode).toBe(2);
    expect(await faultOf(env)).toBeNull();
  });
});

describe('keys', () => {
  test('keygen writes a private key once', async () => {
    const env = { HOME: scratchFolder() };
    const { id, privatePath } = (await headlock(['keygen', '--format', 'json'], { env })).json();
    expect(statSync(privatePath).mode & 0o777).toBe(0o600);
    expect((await headlock(['keygen'], { env })).stderr).toMatch(/never overwritten/);
    expect((await loadSigningKey({ HEADLOCK_SIGNING_KEY: privatePath })).id).toBe(id);
    expect((await loadSigningKey({ HEADLOCK_SIGNING_KEY: pair.privatePem }, privatePath)).id).toBe(id);
  });

  test('keygen leaves no half of a pair', async () => {
    const path = join(scratchFolder(), 'key');
    writeFileSync(`${path}.pub`, 'mine');
    expect((await headlock(['keygen', path])).exitCode).toBe(2);
    expect([existsSync(path), readFileSync(`${path}.pub`, 'utf8')]).toEqual([false, 'mine']);
  });

  test('a key without its PEM lines is refused, and not repeated', async () => {
    const secret = pair.privatePem.split('\n')[1];
    const { stderr } = await ledgerCommand({ HEADLOCK_SIGNING_KEY: secret, HEADLOCK_DEBUG: '1' }, 'checkpoint');
    expect(stderr).toMatch(/neither PEM text nor the path/);
    expect(stderr).not.toContain(secret);
    expect(await loadSigningKey({ HEADLOCK_SIGNING_KEY: '' })).toBeNull();
  });
});
