import { beforeAll, expect, test } from 'vitest';
import { showReceipt, verifyReceipt } from '../../src/gate/receipt/index.ts';
import { RECEIPT_PREDICATE, signReceipt } from '../../src/gate/receipt/predicate.ts';
import { receiptText } from '../../src/gate/receipt/report.ts';
import { PLAIN } from '../../src/system/style.ts';
import { envelopeText, verifyStatement } from '../../src/store/signing/envelope.ts';
import { generateKeyPair, parsePublicKeys, parseSigningKey } from '../../src/store/signing/keys.ts';
import { scratchFile } from '../support/cli.ts';
import { grantingWorld, KEYS, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';

let text;
let shown;
beforeAll(async () => {
  const forge = await startGitHub();
  const waivers = [{ id: 'hotfix', label: 'hotfix', rules: 'approved', by: 'bob', for: '4h' }];
  const world = await grantingWorld(forge, { waivers });
  const change = await world.open({ 'fix.ts': 'fixed\n' });
  await change.check('test', 'success');
  await change.label('hotfix', 'bob');
  text = envelopeText((await writerIn(world).merge(change)).receipt.envelope);
  shown = await showReceipt(scratchFile('receipt.json', text), {});
  await forge.stop();
});

const verify = (content, key = KEYS.publicPem) => verifyReceipt(scratchFile('receipt.json', content), [key], {});

test('a receipt verifies with the forge gone, and names the waiver that it rests on', async () => {
  expect((await verify(text)).code).toBe('verified');
  expect(receiptText(shown, PLAIN)).toMatch(/^waived +approved: bob applied the waiver hotfix at \S+, until /m);
});

test("only the caller's keys count", async () => {
  const other = generateKeyPair();
  const forged = envelopeText(signReceipt(shown.receipt, parseSigningKey(other.privatePem, 'key')));
  expect([(await verify(forged)).code, (await verify(text, other.publicPem)).code]).toEqual([
    'untrusted-key',
    'untrusted-key',
  ]);
});

test('any altered byte is caught', () => {
  const keys = parsePublicKeys(KEYS.publicPem, 'key');
  const altered = (at) => text.slice(0, at) + String.fromCharCode(text.charCodeAt(at) ^ 1) + text.slice(at + 1);
  expect([...text].flatMap((_, at) => (verifyStatement(RECEIPT_PREDICATE, altered(at), keys).ok ? at : []))).toEqual(
    [],
  );
});

test.each([
  ['head', (receipt) => (receipt.head = '1'.repeat(40))],
  ['base', (receipt) => (receipt.base.branch = 'release')],
  ['policy', ({ saved: { policy } }) => (policy.text.value += '# Edited.\n')],
  ['verdict', ({ saved: { evidence } }) => (evidence.checks.value[0].state = 'failure')],
  ['verdict', ({ saved: { evidence } }) => (evidence.labels.value = [])],
  ['result', ({ decision }) => (decision.results.find(({ code }) => code === 'waived').code = 'passed')],
  ['grant', (receipt) => (receipt.authorisedAt = '2100-06-01T00:00:00.000Z')],
  ['run out', (receipt) => (receipt.authorisedAt = new Date(Date.now() + 5 * 3600e3).toISOString())],
])('a well-signed receipt that its evidence does not bear out is refused: %s', async (what, spoil) => {
  const receipt = structuredClone(shown.receipt);
  spoil(receipt);
  const verdict = await verify(envelopeText(signReceipt(receipt, parseSigningKey(KEYS.privatePem, 'key'))));
  expect(verdict).toMatchObject({ valid: false, code: 'replay-differs', message: expect.stringContaining(what) });
});

test('a receipt saved with CRLF verifies, and a reformatted one is told so', async () => {
  expect((await verify(text.replace('\n', '\r\n'))).valid).toBe(true);
  expect((await verify(JSON.stringify(JSON.parse(text), null, 2))).message).toContain('reformatted');
  for (const padded of [`\ufeff${text}`, `${text}\n`])
    expect(await verify(padded)).toMatchObject({ valid: false, message: expect.stringContaining('byte-order mark') });
  await expect(showReceipt('3', { HEADLOCK_LEDGER: '/nowhere/ledger.db' })).rejects.toThrow('no receipt');
});
