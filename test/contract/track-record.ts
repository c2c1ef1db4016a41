// What a scores file must do on every forge.
import { createHash } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { csv, jsonLines, outcomes } from '../scores/rows.ts';
import { headlock, scratchFolder } from '../support/cli.ts';
import { CI, expectDecision, expectVerdict, messagesOf, worldWith } from '../support/judging.ts';
import { tap } from '../worlds/tap.ts';

const CODE = { 'src/app.ts': 'export const app = 1;\n' };
const record = (scores, rate) => ({ id: 'record', 'track-record': { scores, 'min-rate': rate, 'min-samples': 100 } });

export function describeTrackRecordContract(name, startForge) {
  describe(`a scores file on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    test('is read at the tip of the default branch, and saved as a tally that replays', async () => {
      const scores = jsonLines(outcomes(238, 254));
      const world = await worldWith(forge, [CI, record('scores.jsonl', 0.9)], { files: { 'scores.jsonl': scores } });
      const change = await world.open(CODE);
      await expectVerdict(world, change, 'wait', 'check-missing');
      await change.check('test', 'success');

      const saved = `${scratchFolder()}/evidence.json`;
      const live = await headlock(['check', change.url, '--save', saved], { env: world.env });
      expect(live).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('238 of 254 passed') });
      const [{ tally }] = (await import(saved)).evidence.trackRecords.value;
      const sha256 = createHash('sha256').update(scores).digest('hex');
      expect(tally.value.origin).toEqual({ name: 'scores.jsonl', commit: await world.tip('main'), sha256 });
      expect((await headlock(['check', saved])).stdout).toBe(live.stdout);

      await world.commit({ 'scores.jsonl': jsonLines(outcomes(200, 254)) });
      await expectVerdict(world, change, 'hold', 'track-record-low');
    });

    test('may be a CSV file of several megabytes in a folder', async () => {
      const files = { 'eval data/scores.csv': csv(outcomes(59_900, 60_000)) };
      const world = await worldWith(forge, [record('eval data/scores.csv', 0.99)], { files });
      expect(messagesOf(await expectVerdict(world, await world.open(CODE), 'allow'))).toContain('59900 of 60000');
    });

    test('governs the gate, and a change cannot bring its own', async () => {
      const files = { 'scores.csv': csv(outcomes(50, 100)) };
      const world = await worldWith(forge, [record('scores.csv', 0.9)], { files });
      const change = await world.open({ 'scores.csv': csv(outcomes(100, 100)) });
      const { verdict, results } = await check(change.url, { env: world.env });
      expect(verdict).toBe('hold');
      expect(results.filter(({ status }) => status !== 'passed')).toMatchObject([
        { code: 'track-record-low' },
        { status: 'pending', message: expect.stringContaining('scores.csv') },
      ]);
    });

    test('holds if it is absent or a link', async () => {
      const files = { 'real.csv': csv(outcomes(100, 100)), 'link.csv': { content: 'real.csv', mode: '120000' } };
      const world = await worldWith(forge, [record('link.csv', 0.9), { ...record('gone.csv', 0.9), id: 'gone' }], {
        files,
      });
      const said = messagesOf(await expectVerdict(world, await world.open(CODE), 'hold', 'evidence-unobserved'));
      expect(said).toContain('Could not read link.csv: it is not a plain file.');
      expect(said).toContain('Could not read gone.csv: the default branch has no such file.');
    });

    test('is unobserved if it is cut short, and is counted afresh on a retry', async () => {
      // The failures come last, so that the first half alone would pass.
      const files = { 'scores.jsonl': jsonLines(outcomes(300, 400, { id: undefined })) };
      const world = await worldWith(forge, [record('scores.jsonl', 0.9)], { files });
      const change = await world.open(CODE);
      const proxy = await tap(world);
      const isStream = ({ path }) =>
        /\/git\/blobs\/|scores\.jsonl(\/raw)?\?|\/blobs\/\w+\/raw/.test(path) && /raw|blobs/.test(path);
      const judge = (fault, times = Infinity) => {
        proxy.clear();
        proxy.fail(isStream, fault, { times });
        return check(proxy.url(change.url), { env: proxy.env });
      };
      const endedCleanly = async (forward) => {
        const answer = await forward();
        return { ...answer, body: answer.body.subarray(0, answer.body.indexOf('\n', answer.body.length / 2) + 1) };
      };
      try {
        for (const fault of ['cut', endedCleanly]) expectDecision(await judge(fault), 'hold', 'evidence-unobserved');
        expect(messagesOf(await judge('cut', 1))).toContain('300 of 400 passed');
      } finally {
        await proxy.stop();
      }
    });
  });
}
