// Windows PowerShell's `>` saves UTF-16.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openApp } from '../../src/forges/github/app.ts';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { memory } from '../memory/run.ts';
import { folderOf } from '../sandbox/folders.ts';
import { headlock, scratchFile } from '../support/cli.ts';

const { privatePem, publicPem } = generateKeyPair();
const inUtf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const saved = (text) => scratchFile('saved', inUtf16(text));
const key = () => scratchFile('key.pub', publicPem);
const LINE = '{"payloadType":"application/vnd.in-toto+json"}\n';

test.each([
  ['a private key', () => ['ledger', 'checkpoint', '--key', saved(privatePem)]],
  ['a public key', () => ['receipt', 'verify', scratchFile('r.json', LINE), '--key', saved(publicPem)]],
  ['a receipt to show', () => ['receipt', 'show', saved(LINE)]],
  ['a receipt to verify', () => ['receipt', 'verify', saved(LINE), '--key', key()]],
  ['a checkpoint', () => ['ledger', 'verify', '--checkpoint', saved(LINE), '--key', key()]],
  ['an export', () => ['ledger', 'verify', saved(LINE)]],
])('%s in UTF-16 is refused as that', async (_, args) => {
  const { exitCode, stdout, stderr } = await headlock(args());
  expect([exitCode > 0, stdout + stderr]).toEqual([true, expect.stringMatching(/UTF-16.*save it as UTF-8/is)]);
});

test("an App's key in UTF-16 is refused as that", async () => {
  const env = { HEADLOCK_APP_ID: '1', HEADLOCK_APP_KEY: saved(privatePem) };
  await expect(openApp(env, 'HEADLOCK_APP')).rejects.toThrow('UTF-16');
});

test("the notes' receipts in UTF-16 are refused as that", async () => {
  const root = folderOf({ 'a.md': 'A' });
  await memory('seal', root, '--key', scratchFile('key', privatePem));
  const path = '.memory/receipts.jsonl';
  folderOf({ [path]: inUtf16(readFileSync(join(root, path), 'utf8')) }, root);
  expect(await memory(root)).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('UTF-16') });
});
