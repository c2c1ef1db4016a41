import { beforeAll, expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { RULES_VERSION } from '../../src/core/rules-version.ts';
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

async function verifyAltered(alter) {
  const receipt = structuredClone(shown.receipt);
  alter(receipt);
  return verify(envelopeText(signReceipt(receipt, parseSigningKey(KEYS.privatePem, 'key'))));
}

const underEarlierRules = (alter) =>
  verifyAltered((receipt) => {
    delete receipt.rulesVersion;
    alter(receipt);
  });

test("a receipt of earlier rules verifies, and says what today's rules give", async () => {
  expect(shown.receipt.rulesVersion).toBe(RULES_VERSION);
  expect(await underEarlierRules(() => {})).toMatchObject({ valid: true, today: { verdict: 'allow', reason: null } });
  expect(await underEarlierRules(({ saved }) => (saved.evidence.checks.value[0].state = 'failure'))).toMatchObject({
    valid: true,
    message: expect.stringMatching(/earlier rules \(version 1\)\. Today's rules \(version \d+\) give hold: .*test/),
    today: { verdict: 'hold', grant: null },
  });
});

test("a receipt of earlier rules verifies although today's refuse its policy", async () => {
  const verdict = await underEarlierRules(({ saved, policy }) => {
    saved.policy.text.value += 'retired-key: true\n';
    policy.sha256 = sha256(saved.policy.text.value);
  });
  expect(verdict).toMatchObject({ valid: true, today: { verdict: 'hold' } });
});

test.each([
  ['head', (receipt) => (receipt.head = '1'.repeat(40))],
  ['base', (receipt) => (receipt.base.branch = 'release')],
  ['policy', ({ saved: { policy } }) => (policy.text.value += '# Edited.\n')],
  ['allow no merge', ({ decision }) => (decision.verdict = 'wait')],
  ['allow no merge', ({ decision }) => (decision.results[0].status = 'failed')],
  ['allow no merge', ({ decision }) => (decision.results = [])],
  ['no such grant', ({ grant }) => (grant.id = 'another')],
  ['had ended', (receipt) => (receipt.authorisedAt = '2100-06-01T00:00:00.000Z')],
])('a receipt of earlier rules that contradicts itself is refused: %s', async (what, alter) => {
  expect(await underEarlierRules(alter)).toMatchObject({ valid: false, message: expect.stringContaining(what) });
});

test('a receipt of later rules asks for an upgrade', async () => {
  expect(await verifyAltered((receipt) => receipt.rulesVersion++)).toMatchObject({
    valid: false,
    code: 'newer-version',
  });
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
])('a well-signed receipt that its evidence does not bear out is refused: %s', async (what, alter) => {
  const verdict = await verifyAltered(alter);
  expect(verdict).toMatchObject({ valid: false, code: 'replay-differs', message: expect.stringContaining(what) });
});

test('a receipt saved with CRLF verifies, and a reformatted one is told so', async () => {
  expect((await verify(text.replace('\n', '\r\n'))).valid).toBe(true);
  expect((await verify(JSON.stringify(JSON.parse(text), null, 2))).message).toContain('reformatted');
  for (const padded of [`\ufeff${text}`, `${text}\n`])
    expect(await verify(padded)).toMatchObject({ valid: false, message: expect.stringContaining('byte-order mark') });
  await expect(showReceipt('3', { HEADLOCK_LEDGER: '/nowhere/ledger.db' })).rejects.toThrow('no receipt');
});
