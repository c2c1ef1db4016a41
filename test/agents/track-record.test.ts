// The ledger as the source of `track-record`.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CI, expectDecision, messagesOf, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { findingOf, newLedger, range, recordOf, revertOf } from './ledger.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function setUp(whose) {
  const rule = { id: 'record', 'track-record': { ledger: whose, 'min-rate': 0.8, 'min-samples': 10 } };
  const world = await worldWith(forge, [CI, rule], { mode: 'enforce', grants: [{ id: 'all', until: '2999-01-01' }] });
  const change = await readyChange(world);
  const ledger = newLedger(world.writerEnv);
  let last = 100;
  return {
    ...ledger,
    world,
    change,
    /** Adds audited merges, and with `record` their records. */
    merges: async (count, finding = {}, record = null) => {
      const numbers = range(last + 1, (last += count));
      await ledger.append(numbers.map((number) => findingOf(number, { repo: world.repoUrl, ...finding })));
      if (record) await ledger.record(numbers.map((number) => recordOf(number, { repo: world.repoUrl, ...record })));
    },
    expectNow: async (...expected) =>
      expectDecision((await ledger.run(['check', change.url, '--format', 'json'])).json(), ...expected),
  };
}

test('an agent loses unattended merging by itself, and earns it back', async () => {
  const { merges, expectNow, run, change, append, world } = await setUp('author');
  await expectNow('hold', 'evidence-unobserved');
  await merges(9);
  await expectNow('hold', 'track-record-thin');
  await merges(6);
  await expectNow('allow');

  await merges(1, { finding: 'premature' });
  await append([revertOf(101, world.repoUrl)]);
  const { results } = await expectNow('hold', 'track-record-low');
  expect([(await run(['merge', change.url])).exitCode, await change.state()]).toEqual([1, 'open']);

  const needed = Number.parseInt(results.find(({ id }) => id === 'record').next, 10);
  await merges(needed, { author: { login: 'someone-else', bot: false } });
  await merges(needed, { repo: 'https://github.com/acme/shop' });
  await merges(needed - 1);
  await expectNow('hold', 'track-record-low');
  await merges(1);
  expect([(await run(['merge', change.url])).exitCode, await change.state()]).toEqual([0, 'merged']);
});

test('unknown merges never count as clean', async () => {
  const { merges, expectNow } = await setUp('author');
  await merges(50, { finding: 'unknown' });
  await expectNow('hold', 'track-record-empty');
  await merges(15);
  await expectNow('hold', 'track-record-incomplete');
});

test('a new model starts again, and going back does not wipe the old record', async () => {
  const { merges, expectNow } = await setUp({ harness: 'claude-code' });
  await merges(15, {}, {});
  await expectNow('allow');
  await merges(3, { finding: 'premature' }, { model: 'sonnet' });
  expect(messagesOf(await expectNow('hold', 'track-record-thin'))).toContain('claude-code/sonnet');
  await merges(1, {}, {});
  await expectNow('hold', 'track-record-low');
});

test('a trailer, which anyone can type, cannot build a record but can spoil one', async () => {
  const { merges, expectNow } = await setUp({ harness: 'claude-code' });
  const trailers = [{ key: 'agent-harness', value: 'claude-code' }];
  await merges(30, { trailers });
  await expectNow('hold', 'track-record-empty');
  await merges(15, {}, {});
  await expectNow('allow');
  await merges(2, { trailers, finding: 'premature' });
  await expectNow('hold', 'track-record-low');
});
