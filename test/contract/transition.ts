// What the transition rule must do on every forge.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { planOf, workUnitOf } from '../evaluator/plans.ts';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';
import { expectDecision, expectVerdict, messagesOf, policyText, worldWith } from '../support/judging.ts';
import { respond, tap } from '../worlds/tap.ts';

const TEXTS = { add: 'ast.literal_eval(', remove: 'eval(text)' };
const BUG = 'def parse(text):\n    return eval(text)\n';
const FIX = 'def parse(text):\n    return ast.literal_eval(text)\n';
const rule = (options) => [{ id: 'task', transition: options }];

export function describeTransitionContract(name, startForge) {
  describe(`the transition rule on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());
    const buggyWorld = (options, files = {}) =>
      worldWith(forge, rule(options), { files: { 'src/parse.py': BUG, ...files } });

    test('holds a decoy, allows the fix, and replays from counts alone', async () => {
      const world = await buggyWorld(TEXTS);
      const change = await world.open({ 'src/parse.py': `${BUG}NOTE = "ast.literal_eval(text)"\n` });
      const held = await expectVerdict(world, change, 'hold', 'transition-not-removed');
      expect(messagesOf(held)).toContain('Added 0 of 1 and removed 0 of 1');

      await change.push({ 'src/parse.py': FIX, 'NOTES.md': 'Safer now.\n' });
      const saved = `${scratchFolder()}/evidence.json`;
      const live = await headlock(['check', change.url, '--save', saved], { env: world.env });
      expect(live).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Added 1 of 1 and removed 1 of 1') });
      expect(readFileSync(saved, 'utf8')).not.toContain('def parse');
      expect((await headlock(['check', saved])).stdout).toBe(live.stdout);
      const policy = scratchFile('other.yml', policyText(rule({ add: 'json.loads(' })));
      expectDecision(await check(saved, { policy }), 'hold', 'evidence-unobserved');
    });

    test('compares with the merge base, wherever the base branch has gone since', async () => {
      const padding = '\n# one\n# two\n# three\n# four\n';
      const world = await buggyWorld({ add: TEXTS.add }, { 'src/parse.py': FIX + padding });
      const change = await world.open({ 'src/parse.py': `${FIX + padding}VERSION = 2\n` });
      await world.commit({ 'src/parse.py': BUG + padding });
      await change.push({ 'other.txt': 'more\n' });
      const { verdict, results } = await check(change.url, { env: world.env });
      expect(verdict).toBe('hold');
      expect(results.find(({ id }) => id === 'task').message).toContain('(1 before, 1 after)');
    });

    test('finds the text in a file in scope that the change leaves alone, or renames', async () => {
      const old = `${BUG}\n\ndef other():\n    return 1\n`;
      const world = await buggyWorld({ ...TEXTS, paths: 'src/**' }, { 'src/old/load.py': old, 'tools/x.py': BUG });
      const change = await world.open({ 'src/parse.py': FIX });
      expect(messagesOf(await expectVerdict(world, change, 'hold', 'transition-not-removed'))).toContain('old/load.py');
      await change.push({ 'src/old/load.py': null, 'src/load.py': old });
      await expectVerdict(world, change, 'hold', 'transition-not-removed');
      await change.push({ 'src/load.py': null });
      await expectVerdict(world, change, 'allow');
    });

    test('holds on a language that it does not know, and on a link', async () => {
      const world = await buggyWorld(TEXTS);
      const foreign = await world.open({ 'src/parse.py': FIX, 'src/parse.lua': 'return eval(text)\n' });
      expect(messagesOf(await expectVerdict(world, foreign, 'hold', 'evidence-unobserved'))).toContain(
        'does not know its language',
      );
      const link = { content: 'ast.literal_eval(text)', mode: '120000' };
      const linked = await world.open({ 'src/parse.py': null, 'src/safe.py': link });
      await expectVerdict(world, linked, 'hold', 'evidence-unobserved');
    });

    test("takes a plan and its work unit from the default branch, for the plan's source only", async () => {
      const world = await buggyWorld({ plan: 'plan.json', 'work-unit': 'unit.json' });
      const unit = workUnitOf(['src/parse.py']);
      const plan = planOf(await world.tip('main'), TEXTS, unit);
      await world.commit({ 'plan.json': JSON.stringify(plan), 'unit.json': JSON.stringify(unit, null, 2) });
      await expectVerdict(world, await world.open({ 'src/parse.py': FIX }), 'allow');

      const widening = await world.open({ 'src/parse.py': FIX, 'unit.json': JSON.stringify(workUnitOf(['**'])) });
      const { results } = await check(widening.url, { env: world.env });
      expect(results.filter(({ status }) => status !== 'passed')).toMatchObject([
        { code: 'transition-out-of-scope' },
        { status: 'pending', message: expect.stringContaining('unit.json') },
      ]);

      await world.commit({ 'src/parse.py': `import os\n${BUG}` });
      await expectVerdict(world, await world.open({ 'src/parse.py': FIX }), 'hold', 'transition-other-source');
    });

    test('never allows a leftover, whichever read of a file or a tree fails', async () => {
      const world = await buggyWorld({ ...TEXTS, paths: 'src' }, { 'src/load.py': BUG });
      const change = await world.open({ 'src/parse.py': FIX });
      const proxy = await tap(world);
      const verdict = () =>
        check(proxy.url(change.url), { env: proxy.env }).then(
          (decision) => decision.verdict,
          () => 'hold',
        );
      try {
        expect(await verdict()).toBe('hold');
        const asked = new Set(
          proxy.requests.map(({ path, body }) => path + body).filter((each) => /\.py|\/tree/.test(each)),
        );
        expect([...asked].join()).toContain('load.py');
        for (const spoiled of asked) {
          proxy.clear();
          proxy.fail(({ path, body }) => path + body === spoiled, respond(404, { message: 'Not Found' }), {
            times: Infinity,
          });
          expect(await verdict(), spoiled).toBe('hold');
        }
      } finally {
        await proxy.stop();
      }
    });
  });
}
