import { expect, onTestFinished, test } from 'vitest';
import { CI, expectDecision, policyText, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { newLedger } from './ledger.ts';

test('audit, record, trust and track-record tell a careful agent from a careless one', async () => {
  const forge = await startGitHub();
  onTestFinished(() => forge.stop());
  const world = await worldWith(forge, [CI]);
  const { run, record, trust } = newLedger(world.env);
  const careful = world.seed.merges(15, () => ({ by: 'coder' }));
  const careless = world.seed.merges(15, (n) => ({ by: 'bob', checks: { test: n < 4 ? 'failure' : 'success' } }));
  const { counts } = (await run(['audit', world.repoUrl, '--format', 'json'])).json();
  expect(counts).toMatchObject({ clean: 26, premature: 4, unknown: 0 });
  expect(await trust()).toMatchObject({ agents: [], unattributed: { clean: 26, premature: 4 } });

  const recordsOf = (pulls, harness) =>
    pulls.map(({ number, merged }) => ({
      repo: `acme/${world.repo.name}`,
      number,
      merge_commit_sha: merged.commit.oid,
      harness,
      merged_at: merged.at,
    }));
  await record([...recordsOf(careful, 'careful'), ...recordsOf(careless, 'careless')]);
  expect((await trust()).agents).toMatchObject([
    { name: 'careful', clean: 15, premature: 0 },
    { name: 'careless', clean: 11, premature: 4 },
  ]);

  const rule = { id: 'record', 'track-record': { ledger: 'author', 'min-rate': 0.8, 'min-samples': 10 } };
  await world.commit({ '.headlock.yml': policyText([CI, rule]) });
  const decisionFor = async (by) =>
    (await run(['check', (await readyChange(world, undefined, { by })).url, '--format', 'json'])).json();
  expectDecision(await decisionFor('coder'), 'allow');
  expectDecision(await decisionFor('bob'), 'hold', 'track-record-low');
});
