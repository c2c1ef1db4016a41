import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/index.ts';
import { generateKeyPair } from '../../src/store/signing/keys.ts';
import { describeVerifiedContract } from '../contract/verified.ts';
import { expectUnder, H1, H2, minute } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeVerifiedContract('the GitHub stand-in', startGitHub);

const [KEY, OTHER_KEY] = [0, 1].map(() => generateKeyPair().publicPem.split('\n')[1]);
const [POLICY, VERIFIER, TRUST] = ['a', 'b', 'c'].map((digit) => digit.repeat(64));
const PINS = { 'policy-sha256': POLICY, 'verifier-sha256': VERIFIER };
const PASS = {
  source: 'a comment by ci',
  postedAt: minute(4),
  key: KEY,
  at: minute(3),
  head: H2,
  base: H1,
  policy: POLICY,
  verifier: VERIFIER,
  trust: TRUST,
  profile: 'strict-team',
  verdict: 'pass',
  reasons: [],
};
const expectOn = expectUnder([{ id: 'v', verified: { keys: [KEY], ...PINS, 'trust-sha256': TRUST, 'max-age': '1h' } }]);
const resultsOf = (edits) => ({
  verifications: { results: edits.map((edit) => ({ ...PASS, ...edit })), refused: [], mergeBase: H1 },
});

test.each([
  ['a pass', [{}], 'allow'],
  ['a pass after a denial', [{ verdict: 'deny', at: minute(2) }, {}], 'allow'],
  ['a pass beside the denial of another verifier', [{}, { verdict: 'deny', verifier: POLICY, at: minute(4) }], 'allow'],
  ['a pass and a denial at one time', [{}, { verdict: 'deny' }], 'hold', 'verify-denied'],
  ["another rule's key", [{ key: OTHER_KEY }], 'wait', 'verify-missing'],
  ['a pass against a folder', [{ base: null }], 'wait', 'verify-other-base'],
  ['another policy', [{ policy: TRUST }], 'wait', 'verify-other-pins'],
  ['another executable', [{ verifier: TRUST }], 'wait', 'verify-other-pins'],
  ['another trust file', [{ trust: POLICY }], 'wait', 'verify-other-pins'],
  ['no trust file', [{ trust: null }], 'wait', 'verify-other-pins'],
  ['an old pass', [{ at: minute(-51) }], 'wait', 'verify-stale'],
  ['a pass from the future', [{ at: minute(11) }], 'wait', 'verify-stale'],
])('%s', (_, edits, ...expected) => expectOn(resultsOf(edits), ...expected));

test('a pass with no merge base to compare holds', () =>
  expectOn({ verifications: { results: [PASS], refused: [] } }, 'hold', 'evidence-unobserved'));

test('a pass says when it ends, and ends with a change of base', async () => {
  expect((await expectOn(resultsOf([{}]), 'allow')).retryAt).toBe(minute(63));
  const history = { headArrivedAt: minute(0), baseChangedAt: minute(4) };
  await expectOn({ ...resultsOf([{}]), history }, 'wait', 'verify-stale');
});

test('a private key in the policy is refused, and not quoted', async () => {
  const keys = generateKeyPair().privatePem;
  const error = await parsePolicy(policyText([{ id: 'v', verified: { keys, ...PINS } }])).catch((thrown) => thrown);
  expect(error.message).toContain('Not an Ed25519 public key');
  expect(error.message).not.toContain(keys.split('\n')[1]);
});
