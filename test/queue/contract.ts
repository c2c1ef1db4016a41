// What `landing: queue` promises on every forge.
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { audit } from '../../src/audit/index.ts';
import { verifyReceipt } from '../../src/gate/receipt/index.ts';
import { scratchFolder } from '../support/cli.ts';
import { CI } from '../support/judging.ts';
import { GRANT, gist, grantingWorld, isMerge, KEYS, writerIn } from '../support/merging.ts';
import { respond, tap } from '../worlds/tap.ts';
import { scriptedCi } from './ci.ts';

/** One green pull request for each file name. */
export async function queueWorld(forge, names: string[], policy = {}) {
  vi.stubEnv('XDG_CACHE_HOME', scratchFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  const world = await grantingWorld(forge, { rules: [CI], landing: 'queue', ...policy });
  const changes = [];
  for (const name of names) {
    const change = await world.open({ [name]: `${name}\n` });
    await change.check('test', 'success');
    changes.push(change);
  }
  return {
    world,
    changes,
    ci: await scriptedCi(world),
    states: () => Promise.all(changes.map((each) => each.state())),
  };
}

/** Without `everyCase`, only the cases whose outcome depends on the forge. */
export function describeQueueContract(name, startForge, { everyCase = false } = {}) {
  describe(`the queue on ${name}`, () => {
    let forge;
    let wire;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterEach(() => wire?.stop());
    afterAll(() => forge?.stop());

    async function scene(names: string[], policy = {}) {
      const made = await queueWorld(forge, names, policy);
      wire = await tap(made.world);
      const writer = writerIn(made.world, { wire });
      const sweep = async (options?) => {
        const { changes, failures } = await writer.sweep(options);
        return [...changes.map(gist), ...failures.map(({ message }) => message)];
      };
      const branches = async () => (await made.ci.branches()).map((branch) => branch.name);
      return { ...made, writer, sweep, branches };
    }

    test('good pull requests land in one round, on the tested tree, with their heads unmoved', async () => {
      const { world, ci, changes, writer, sweep, branches } = await scene(['a', 'b', 'c'], {
        grants: [{ ...GRANT, method: 'squash' }],
        queue: { parallel: 1 },
      });
      expect(await sweep()).toEqual(Array(3).fill('none queue-testing'));
      const [tested] = await ci.branches();
      await ci.round();
      const landed = (await writer.sweep()).changes;
      expect(landed.map(gist)).toEqual(Array(3).fill('merged merged'));
      expect(landed.map(({ decision }) => decision.head)).toEqual(changes.map(({ head }) => head));
      expect([(await ci.main()).tree, await branches()]).toEqual([tested.tree, []]);
      const { valid, receipt } = await verifyReceipt(String(landed[0].receipt.seq), [KEYS.publicPem], writer.env);
      expect([valid, receipt.tested]).toEqual([true, { commit: tested.sha, tree: tested.tree }]);
      const { merges } = await audit([wire.url(world.repoUrl)], { env: writer.env });
      expect(merges).toMatchObject(Array(3).fill({ finding: 'clean', alarms: [], testedAs: tested.sha }));
    });

    test('of two that break only together, the later is taken out with a link, until it is asked for', async () => {
      const { ci, changes, writer, sweep, states, branches } = await scene(['renames', 'calls-old', 'c']);
      await ci.settle(sweep);
      expect([await states(), await branches()]).toEqual([['merged', 'open', 'merged'], []]);
      expect(ci.passed).toContain((await ci.main()).tree);
      const [culprit] = (await writer.sweep()).changes;
      expect([gist(culprit), await branches()]).toEqual(['none queue-failed', []]);
      expect(culprit.outcome.message).toMatch(/See https?:\/\/\S+$/);
      expect(gist(await writer.merge(changes[1]))).toBe('none queue-testing');
    });

    test('a merge that gives another tree stops the queue until a person deletes the alarm', async () => {
      const { world, ci, sweep, states, branches } = await scene(['a', 'b'], { queue: { parallel: 1 } });
      await sweep();
      await ci.round();
      wire.before(isMerge, () => world.commit({ slipped: 'in\n' }));
      expect((await sweep()).slice(0, 2)).toEqual(['merged queue-alarm', 'none queue-alarm']);
      expect((await ci.settle(sweep))[0]).toBe('none queue-alarm');
      expect([await states(), await branches()]).toEqual([['merged', 'open'], ['headlock/queue/main/alarm']]);
      await ci.remove('headlock/queue/main/alarm');
      await ci.settle(sweep);
      expect([await states(), await branches()]).toEqual([['merged', 'merged'], []]);
    });

    test('a push, a hold and a moved base each void a green run, and a branch that was pushed to is replaced', async () => {
      const { world, ci, changes, sweep, states, branches } = await scene(['a', 'b'], { queue: { parallel: 1 } });
      const voiders = [
        () => changes[1].push({ b: 'more\n' }).then(() => changes[1].check('test', 'success')),
        () => world.commit({ moved: 'on\n' }),
        async () => {
          await world.commit({ extra: 'file\n' }, { branch: (await branches())[0] });
          await ci.round();
        },
        () => changes[0].review('bob', 'request-changes'),
      ];
      await sweep();
      for (const voidRun of voiders) {
        await ci.round();
        await voidRun();
        await sweep();
        expect(await states()).toEqual(['open', 'open']);
      }
      await ci.settle(sweep);
      expect([await states(), await branches()]).toEqual([['open', 'merged'], []]);
      expect((await ci.main()).files).not.toContain('extra');
    });

    if (!everyCase) return;

    test('a landing that is cut off goes on at the next sweep, with no new run', async () => {
      const { ci, sweep, states, branches } = await scene(['a', 'b', 'c'], { queue: { parallel: 1 } });
      await sweep();
      await ci.round();
      wire.after(isMerge, () => wire.fail(/git-upload-pack/, respond(503, {})));
      await sweep();
      expect(await states()).toEqual(['merged', 'open', 'open']);
      wire.clear();
      await ci.settle(sweep);
      expect([await states(), await branches(), ci.runs]).toEqual([['merged', 'merged', 'merged'], [], 1]);
    });

    test.each([
      ['a', []],
      ['bad', ['headlock/queue/main/alarm']],
    ])('after a hold in the middle of a landing, the base with %s is tested by itself', async (first, left) => {
      const { ci, changes, sweep, states, branches } = await scene([first, 'fix'], { queue: { parallel: 1 } });
      await sweep();
      await ci.round();
      wire.after(isMerge, () => changes[1].review('bob', 'request-changes'));
      await sweep();
      expect(await branches()).toEqual([expect.stringContaining('/unfinished-')]);
      await ci.settle(sweep);
      expect([await states(), await branches()]).toEqual([['merged', 'open'], left]);
    });

    test('a green commit of the right tree lands nothing if its diff hides the change from CI', async () => {
      const { ci, sweep, states } = await scene(['a']);
      await sweep();
      await ci.disguise((await ci.branches())[0]);
      await ci.round();
      expect([await sweep(), await states()]).toEqual([['none queue-testing'], ['open']]);
    });

    test('a red base blames nobody, and its fix lands', async () => {
      const { world, ci, sweep, states, branches } = await scene(['a'], { files: { bad: 'base\n' } });
      expect(await ci.settle(sweep)).toEqual(['none queue-base-red']);
      await (await world.open({ fix: 'it\n' })).check('test', 'success');
      await ci.settle(sweep);
      expect([await states(), await branches()]).toEqual([['merged'], []]);
    });

    test('one flaky failure takes nobody out', async () => {
      const { ci, sweep, states, branches } = await scene(['a']);
      await ci.settle(sweep, (_files, branch) => branch.includes('/batch-'));
      expect([await states(), await branches()]).toEqual([['merged'], []]);
    });

    test('a check that never comes lands nothing, and blames nobody', async () => {
      const { sweep, states } = await scene(['a'], { queue: { timeout: '1m' } });
      const codes = [];
      vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true, now: Date.now() });
      onTestFinished(() => void vi.useRealTimers());
      for (let turn = 0; turn < 3; turn++) {
        codes.push(...(await sweep()));
        vi.setSystemTime(Date.now() + 65_000);
      }
      expect(codes).toEqual(['none queue-testing', 'none queue-waiting', 'none queue-base-red']);
      expect(await states()).toEqual(['open']);
    });

    test('two writers at once start each run once, and land each pull request once', async () => {
      const { ci, sweep, states, branches } = await scene(['a', 'b']);
      await ci.settle(() => Promise.all([sweep(), sweep()]));
      await ci.settle(sweep);
      expect([await states(), await branches()]).toEqual([['merged', 'merged'], []]);
      expect(wire.requests.filter(isMerge)).toHaveLength(2);
    });

    test('priority goes first, a cap limits the batch, and a conflict waits', async () => {
      const urgent = { ...GRANT, id: 'urgent', priority: 1, when: { paths: ['urgent'] } };
      const { world, ci, sweep } = await scene(['a', 'b', 'urgent'], {
        grants: [urgent, { ...GRANT, 'max-per-hour': 1 }],
      });
      await (await world.open({ urgent: 'otherwise\n' })).check('test', 'success');
      expect(await sweep()).toEqual([
        'none queue-testing',
        'none queue-waiting',
        'none queue-testing',
        'none queue-conflict',
      ]);
      expect((await ci.branches()).map((branch) => /batch-\d/.exec(branch.name)[0])).toEqual(['batch-1', 'batch-3']);
    });

    test('no branch is left once the last pull request is closed', async () => {
      const { changes, sweep, branches } = await scene(['a']);
      await sweep();
      await changes[0].close();
      expect([await sweep(), await branches()]).toEqual([[], []]);
    });
  });
}
