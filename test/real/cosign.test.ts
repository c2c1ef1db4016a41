import { execa } from 'execa';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { envelopeText, signStatement } from '../../src/store/signing/envelope.ts';
import { generateKeyPair, parseSigningKey } from '../../src/store/signing/keys.ts';
import { commitSubjects } from '../../src/store/signing/statement.ts';
import { cleanEnvironment, scratchFile } from '../support/cli.ts';

const HEAD = '9c0ffee'.padEnd(40, '1');
const pair = generateKeyPair();
const kind = { name: 'example', version: 1, schema: z.object({ verdict: z.string() }) };
const subject = commitSubjects('https://github.com/acme/app/pull/7', HEAD);
const sign = (verdict) => signStatement(kind, subject, { verdict }, parseSigningKey(pair.privatePem, 'key'));

function cosign({ envelope = sign('allow'), publicPem = pair.publicPem, commit = HEAD, type = 'example' }) {
  const args = [
    ['verify-blob-attestation', '--insecure-ignore-tlog', '--new-bundle-format=false'],
    ['--key', scratchFile('key.pub', publicPem)],
    ['--signature', scratchFile('receipt.json', envelopeText(envelope))],
    ['--type', `urn:headlock:${type}:v1`, scratchFile('head.txt', `${commit}\n`)],
  ];
  // An empty network namespace proves that cosign needs no network.
  const offline = ['--map-root-user', '--net', 'cosign', ...args.flat()];
  return execa('unshare', offline, { env: cleanEnvironment(), extendEnv: false, reject: false });
}

test('cosign accepts an envelope whose subject is a git commit', async () => {
  const { exitCode, stderr } = await cosign({});
  expect(stderr).toContain('Verified OK');
  expect(exitCode).toBe(0);
});

test.each([
  ['another commit', { commit: '1'.repeat(40) }, /subject/],
  ['another key', { publicPem: generateKeyPair().publicPem }, /signature/],
  ['another type', { type: 'other' }, /predicate/],
  ['an altered payload', { envelope: { ...sign('allow'), payload: sign('hold').payload } }, /signature/],
])('cosign refuses %s', async (_, change, reason) => {
  const { exitCode, stderr } = await cosign(change);
  expect(stderr).toMatch(reason);
  expect(exitCode).toBe(1);
});
