import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { commit, folderOf } from '../sandbox/folders.ts';
import { ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { verify } from '../verify/run.ts';
import { MEMORY, memory, note } from './run.ts';

const RECEIPTS = '.memory/receipts.jsonl';
const example = (name) => join(ROOT, 'examples/memory', name);
const policyOf = (name) => parse(readFileSync(example(name), 'utf8'));

const [signer, witness, stranger] = [1, 2, 3].map(() => {
  const pair = generateKeyPair();
  return { ...pair, path: scratchFile('key', pair.privatePem) };
});
const trustOf = (more = {}) => {
  const lists = { signers: [signer.publicPem], witnesses: [witness.publicPem] };
  return scratchFile('trust.yml', JSON.stringify({ version: 1, expires: '2999-01-01', ...lists, ...more }));
};

function edited(from, files = {}) {
  const root = folderOf({});
  cpSync(from, root, { recursive: true });
  return folderOf(files, root);
}

async function sealed(from, files = {}, key = signer, ...options) {
  const root = edited(from, files);
  expect((await memory('seal', root, '--key', key.path, ...options)).stderr).toBe('');
  return root;
}

async function witnessed(root, key = witness) {
  const out = join(scratchFolder(), 'witness.json');
  expect((await memory('witness', root, '--key', key.path, '--out', out)).stderr).toBe('');
  return out;
}

const legacy = example('notes');
let base;
let head;
let seen;
beforeAll(async () => {
  base = await sealed(legacy);
  head = await sealed(base, { 'new.md': 'One' });
  seen = await witnessed(head);
});

const strict = (options = {}, profile = 'strict-team') => {
  const policy = { ...policyOf('strict-team.yml'), profile };
  return verify({ base, head, trust: trustOf(), witness: seen, verifier: MEMORY, policy, ...options });
};
const local = (options) => strict({ witness: undefined, ...options }, 'strict-local');
/** Each dimension that does not pass, with its status and code. */
const gapsOf = ({ result }) =>
  Object.entries(result.dimensions).flatMap(([id, { status, code }]) =>
    status === 'pass' ? [] : `${id} ${status} ${code}`,
  );

test('basic passes on partial legacy coverage', async () => {
  const sides = { base: legacy, head: await sealed(legacy, { 'new.md': 'One' }) };
  const ran = await verify({ ...sides, verifier: MEMORY, policy: policyOf('basic.yml') });
  expect(ran.exitCode).toBe(0);
  expect(gapsOf(ran)[0]).toBe('transition-range partial base-not-covered');
  expect(ran.read('comment.md')).toContain('They prove nothing of what came before the baseline.');
});

test('receipts that are required, but skipped, deny', async () => {
  const policy = { ...policyOf('basic.yml'), require: { dimensions: ['receipts'] } };
  const { codes, statuses } = await verify({ base: legacy, head: legacy, verifier: MEMORY, policy });
  expect([codes, statuses.receipts]).toEqual([['receipts-incomplete'], 'skip']);
});

test('strict denies with no trust, even if the notes bring a trust file', async () => {
  const ran = await local({ head: edited(head, { '.memory/trust.yml': readFileSync(trustOf()) }), trust: undefined });
  expect(ran.codes).toEqual(['identity-incomplete', 'trust-freshness-incomplete']);
});

test('strict-local passes on a baseline migration', async () => {
  const ran = await local({ base: legacy });
  expect([ran.exitCode, gapsOf(ran)]).toEqual([0, ['witness missing no-witness']]);
  expect(ran.result.coverage).toEqual({ baseline: 1, transitions: 1 });
});

test('strict-team passes on a complete flow in git, with pinned keys', async () => {
  const repo = edited(base);
  const first = commit(repo);
  cpSync(head, repo, { recursive: true });
  const ran = await strict({ repo, base: first, head: commit(repo), 'key-pin': [signer.id, witness.id] });
  expect([ran.exitCode, gapsOf(ran)]).toEqual([0, []]);
});

test('an introduced contradiction denies, and is not quoted', async () => {
  const files = { 'hidden-name.md': note('id: hidden-id\nfacts: { api.port: hidden-value }', '# Hidden title') };
  const ran = await local({ head: await sealed(base, files) });
  expect(ran.codes).toEqual(['deterministic-failed', 'invariant-failed']);
  expect(ran.result.comparison.new).toMatchObject({ count: 1, findings: [{ code: 'contradiction' }] });
  expect(ran.everything).not.toMatch(/hidden|api.port|decisions/i);
});

test('a history rewritten with good signatures is caught by the base, and by the witness', async () => {
  const rewritten = await sealed(base, { 'new.md': 'Another' });
  expect(gapsOf(await strict({ base: head, head: rewritten }))).toEqual([
    'transition-range fail history-rewritten',
    'witness fail history-rewritten',
  ]);
  expect(gapsOf(await strict({ head: rewritten }))).toEqual(['witness fail history-rewritten']);
  const again = await memory('witness', rewritten, '--key', witness.path, '--out', seen);
  expect([again.exitCode, again.stderr]).toEqual([2, expect.stringContaining('The history was rewritten')]);
});

test('a revoked key denies until a trusted key records a new baseline', async () => {
  const trust = trustOf({ signers: [signer.publicPem, stranger.publicPem], revoked: [signer.publicPem] });
  expect(gapsOf(await strict({ trust }))).toEqual(['identity fail revoked-key']);
  const ran = await local({ trust, base: head, head: await sealed(head, {}, stranger, '--baseline') });
  expect([ran.exitCode, ran.result.coverage]).toEqual([0, { baseline: 3, transitions: 0 }]);
});

const withReceipts = (change) => {
  const receipts = readFileSync(join(head, RECEIPTS), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return {
    head: edited(head, {
      [RECEIPTS]: change(receipts)
        .map((each) => JSON.stringify(each))
        .join('\r\n'),
    }),
  };
};

test.each([
  ['identity fail untrusted-key', () => ({ 'key-pin': [witness.id, stranger.id] })],
  ['witness fail untrusted-key', () => ({ 'key-pin': [signer.id] })],
  ['identity fail untrusted-key', async () => ({ head: await sealed(head, { 'x.md': '' }, witness) })],
  ['witness fail untrusted-key', () => ({ trust: trustOf({ signers: [signer.publicPem, witness.publicPem] }) })],
  ['witness fail revoked-key', () => ({ trust: trustOf({ revoked: [witness.publicPem] }) })],
  ['witness partial witness-behind', async () => ({ witness: await witnessed(base) })],
  ['trust-freshness fail trust-expired', () => ({ trust: trustOf({ expires: '2020-01-01' }) })],
  ['trust-freshness fail bad-trust', () => ({ trust: trustOf({ expires: undefined }) })],
  ['witness partial unsealed', () => ({ head: edited(head, { 'new.md': 'Edited after sealing' }) })],
  ['transition-range fail history-rewritten', () => ({ head: edited(head, { [RECEIPTS]: null }) })],
  ['receipts fail broken-chain', () => withReceipts(([a, b]) => [a, { ...b, content: a.content }])],
  ['receipts fail broken-chain', () => withReceipts(([a, b]) => [a, { ...b, version: 2 }])],
  ['identity fail bad-signature', () => withReceipts(([a, b]) => [a, { ...b, signature: a.signature }])],
])('strict-team denies: %s (case %#)', async (gap, options) => {
  const ran = await strict(await options());
  expect(ran.exitCode).toBe(1);
  expect(gapsOf(ran)).toContain(gap);
});

test("a trust file takes a key's middle line, as the verified rule does", async () => {
  const middleLine = ({ publicPem }) => [publicPem.split('\n')[1]];
  expect(
    gapsOf(await strict({ trust: trustOf({ signers: middleLine(signer), witnesses: middleLine(witness) }) })),
  ).toEqual([]);
});

test('the owner reads each mistake of a trust file in plain words', async () => {
  const { stdout } = await memory('check', head, '--trust', trustOf({ signers: ['a.pub'], witnesses: ['b.pub'] }));
  expect(stdout).toMatch(/signers\[0\].*middle line\. \S+ witnesses\[0\]/);
});

test('sealing only adds lines, and only for a change', async () => {
  const log = (root) => readFileSync(join(root, RECEIPTS), 'utf8');
  expect(log(head).startsWith(log(base))).toBe(true);
  expect(log(await sealed(head))).toBe(log(head));
});

test.each([
  ['cannot witness them', () => ['witness', head, '--key', signer.path, '--out', join(scratchFolder(), 'w')]],
  ['not sealed', () => ['witness', legacy, '--key', witness.path, '--out', join(scratchFolder(), 'w')]],
  ['must not be in the folder', () => ['witness', head, '--key', witness.path, '--out', join(head, 'w')]],
  ['was interrupted', () => ['seal', edited(head, { [`${RECEIPTS}.lock`]: '' }), '--key', signer.path]],
  ['not a receipt', () => ['seal', edited(head, { [RECEIPTS]: '<<<<<<< ours' }), '--key', signer.path]],
])('refuses: %s', async (message, args) => {
  const { exitCode, stderr } = await memory(...args());
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});
