// What a sweep that skips unchanged pull requests must still notice, on every forge.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { writerIn } from '../support/merging.ts';
import { tap } from '../worlds/tap.ts';

/** `settleMs` is for a real forge, which dates an update now and goes on working after it. */
export function describeQuietSweep(name, startForge, { settleMs = 0 } = {}) {
  describe(`a quiet sweep on ${name}`, () => {
    let forge;
    beforeAll(async () => void (forge = await startForge()));
    afterEach(() => void vi.useRealTimers());
    afterAll(() => forge?.stop());

    async function swept(count) {
      const world = await worldWith(forge, [CI, APPROVED]);
      const changes = [];
      for (let n = 0; n < count; n++) changes.push(await readyChange(world, { [`src/${n}.ts`]: `${n}\n` }));
      await sleep(settleMs);
      const wire = await tap(world);
      onTestFinished(() => wire.stop());
      const writer = writerIn(world, { wire });
      async function sweep() {
        wire.clear();
        const { changes: results, failures } = await writer.sweep({ publish: true });
        expect(failures).toEqual([]);
        return { verdicts: results.map(({ decision }) => decision.verdict), requests: wire.requests.length };
      }
      // Full reads come due at set moments, so the clock stands still unless a test moves it.
      vi.useFakeTimers({ toFake: ['Date'] });
      const first = await sweep();
      expect(first.verdicts).toEqual(changes.map(() => 'allow'));
      return { world, changes, sweep, first };
    }

    test('takes at most a fifth of nine requests for each pull request, and reports each', async () => {
      const { sweep, first } = await swept(5);
      const { verdicts, requests } = await sweep();
      expect(verdicts).toEqual(first.verdicts);
      expect(requests).toBeLessThanOrEqual(5 * 1.8);
    });

    test('sees a check, a dismissal and a push at once', async () => {
      const { changes, sweep } = await swept(4);
      await changes[0].check('test', 'failure');
      await changes[1].dismiss('alice');
      await changes[2].push({ 'more.txt': 'more\n' });
      await sleep(settleMs);
      expect((await sweep()).verdicts).toEqual(['hold', 'wait', 'wait', 'allow']);
    });

    test('sees a new policy at once', async () => {
      const { world, sweep } = await swept(1);
      await world.commit({ '.headlock.yml': policyText([{ id: 'two', approvals: { count: 2 } }]) });
      expect((await sweep()).verdicts).toEqual(['wait']);
    });

    test('reads a green pull request in full within half an hour', async () => {
      const { sweep } = await swept(1);
      const quiet = await sweep();
      vi.setSystemTime(Date.now() + 30 * 60_000);
      expect((await sweep()).requests).toBeGreaterThan(quiet.requests);
    });
  });
}
