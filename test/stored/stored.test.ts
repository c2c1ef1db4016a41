// What an earlier release stored must open whole. Never edit a folder here: add one for each new format version.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { VERIFY_RESULT } from '../../src/features/verify/core/verification/result.ts';
import { verifyStatement } from '../../src/store/signing/envelope.ts';
import { parsePublicKeys } from '../../src/store/signing/keys.ts';
import { scratchFolder } from '../support/cli.ts';
import { runBlocks } from '../support/docs.ts';

test.for([
  ['headlock check evidence.json', /^ALLOW/],
  [
    'headlock receipt verify receipt.json --key signer.key.pub',
    /^VERIFIED .*earlier rules \(version 1\)\. Today's rules .* give allow/,
  ],
  ['headlock ledger verify --checkpoint checkpoints.jsonl --key signer.key.pub', /intact/i],
  ['headlock ledger verify ledger.jsonl', /intact/i],
  ['headlock ledger export | cmp - ledger.jsonl && echo same', /^same$/],
  ['headlock audit --all --offline --since 2027-01-01 || test $? = 1', /1 clean, 1 premature, 0 unknown/],
  ['headlock trust --since 9999w', /example-model/],
  ['headlock-memory check notes --trust trust.yml --witness witness.json', /^Receipts +pass[^]*^Witness +pass/m],
])('version 1: %s', async ([command, expected]) => {
  const cwd = scratchFolder();
  cpSync(join(import.meta.dirname, 'version-1'), cwd, { recursive: true });
  expect(await runBlocks([command], { cwd, env: { HEADLOCK_LEDGER: join(cwd, 'ledger.db') } })).toMatch(expected);
});

test('version 1: a signed verify result opens whole', () => {
  const read = (name) => readFileSync(join(import.meta.dirname, 'version-1/verify', name), 'utf8');
  const opened = verifyStatement(
    VERIFY_RESULT,
    read('result.dsse.json'),
    parsePublicKeys(read('verify.key.pub'), 'key'),
  );
  expect(opened).toMatchObject({ ok: true, statement: { predicate: JSON.parse(read('result.json')) } });
});
