// What the `verified` rule must do on every forge.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { VERIFY_RESULT } from '../../src/features/verify/core/verification/result.ts';
import { check } from '../../src/index.ts';
import { envelopeText, signStatement } from '../../src/store/signing/envelope.ts';
import { generateKeyPair, parseSigningKey } from '../../src/store/signing/keys.ts';
import { commitSubjects } from '../../src/store/signing/statement.ts';
import { auditOf } from '../audit/support.ts';
import { commit, folderOf } from '../sandbox/folders.ts';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';
import { expectDecision, expectVerdict, messagesOf, worldWith } from '../support/judging.ts';
import { verify } from '../verify/run.ts';

const NOTES = { 'memory/a.md': 'A note.\n' };
const OTHER = 'f'.repeat(64);

export function describeVerifiedContract(name, startForge) {
  describe(`the verified rule on ${name}`, () => {
    const [signer, outsider] = [generateKeyPair(), generateKeyPair()];
    let forge, sample, world, base;

    /** A real result, signed again for a change of the world. */
    const signed = ({ head }, fields = {}, pair = signer) => {
      const result = {
        ...sample,
        base: { ...sample.base, commit: base },
        head: { ...sample.head, commit: head },
        ...fields,
      };
      const key = parseSigningKey(pair.privatePem, 'key');
      return envelopeText(signStatement(VERIFY_RESULT, commitSubjects('head', head), result, key));
    };

    beforeAll(async () => {
      forge = await startForge();
      const repo = folderOf({});
      sample = (await verify({ repo, base: commit(repo), head: commit(repo, NOTES) })).result;
      const pins = { 'policy-sha256': sample.policy.sha256, 'verifier-sha256': sample.verifier.sha256 };
      world = await worldWith(forge, [{ id: 'notes', verified: { keys: signer.publicPem, ...pins } }]);
      base = await world.tip('main');
    });
    afterAll(() => forge?.stop());

    test("passes on a result in anyone's comment, replays, and waits again after a push", async () => {
      const change = await world.open(NOTES);
      await expectVerdict(world, change, 'wait', 'verify-missing');
      await change.comment('ci', `Passed.\r\n\r\n<!-- ${signed(change).trim()} -->\r\n`);

      const saved = `${scratchFolder()}/evidence.json`;
      const live = await headlock(['check', change.url, '--save', saved], { env: world.env });
      expect(live).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('under basic, in a comment by') });
      expect((await headlock(['check', saved])).stdout).toBe(live.stdout);

      await change.push({ 'memory/a.md': 'Another note.\n' });
      await expectVerdict(world, change, 'wait', 'verify-stale');
    });

    test('counts no other key, altered result, folder, policy or executable', async () => {
      const change = await world.open(NOTES);
      const forged = {
        ...JSON.parse(signed(change, { verdict: 'deny' })),
        payload: JSON.parse(signed(change)).payload,
      };
      await change.comment('stranger', signed(change, {}, outsider) + JSON.stringify(forged));
      const said = messagesOf(await expectVerdict(world, change, 'wait', 'verify-missing'));
      expect(said).toMatch(/not among the trusted keys.*has been altered/);

      await change.comment('ci', signed(change, { head: { ...sample.head, kind: 'folder', commit: change.head } }));
      await expectVerdict(world, change, 'wait', 'verify-stale');
      for (const pin of ['policy', 'verifier'])
        await change.comment('ci', signed(change, { [pin]: { sha256: OTHER } }));
      await expectVerdict(world, change, 'wait', 'verify-other-pins');
    });

    test('counts a pass only against the merge base, and a denial against any', async () => {
      const change = await world.open(NOTES);
      const against = (fields) => ({ base: { ...sample.base, commit: base, ...fields } });
      await change.comment('ci', signed(change, against({ commit: change.head })));
      await change.comment('ci', signed(change, against({ kind: 'folder' })));
      const { results } = await expectVerdict(world, change, 'wait', 'verify-other-base');
      expect(results[0].next).toContain(`--base ${base}`);

      await change.comment('ci', signed(change));
      await expectVerdict(world, change, 'allow');
      await change.comment('ci', signed(change, { ...against({ commit: change.head }), verdict: 'deny' }));
      await expectVerdict(world, change, 'hold', 'verify-denied');
    });

    test("reads the operator's file, holds if it cannot, and lets a later denial outrank it", async () => {
      const change = await world.open(NOTES);
      const withFile = (path) => check(change.url, { env: { ...world.env, HEADLOCK_VERIFY_RESULT: path } });
      const file = scratchFile('result.dsse.json', `\uFEFF${signed(change).trim()}\r\n`);
      expectDecision(await withFile(file), 'allow');
      expectDecision(await withFile(`${file}.gone`), 'hold', 'evidence-unobserved');
      const cutShort = scratchFile('joined.json', `${signed(change).trim()}\n${signed(change).slice(0, 200)}`);
      expect(messagesOf(expectDecision(await withFile(cutShort), 'hold', 'evidence-unobserved'))).toContain(
        'HEADLOCK_VERIFY_RESULT',
      );

      const reasons = [{ code: 'dimension-failed', message: 'It failed.', next: 'Fix it.' }];
      await change.comment('ci', signed(change, { verdict: 'deny', reasons, at: new Date().toISOString() }));
      await change.comment('coder', signed(change));
      expect(messagesOf(expectDecision(await withFile(file), 'hold', 'verify-denied'))).toContain('dimension-failed');
    });

    // Last, as it moves the base.
    test('an audit finds the merge base that the change had', async () => {
      const change = await world.open(NOTES);
      await world.commit({ 'moved.txt': 'The base moves on.\n' });
      await change.push({ 'memory/b.md': 'A second note.\n' });
      // A stand-in's clock is behind the signer's.
      await change.comment('ci', signed(change, { at: '2020-01-01T00:00:00Z' }));
      await expectVerdict(world, change, 'allow');
      await change.merge();
      expect((await auditOf(world)).merges).toMatchObject([{ finding: 'clean' }]);
    });
  });
}
