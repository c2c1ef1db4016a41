// The example is in Python, as the plan that it reproduces is.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/index.ts';
import { headlock, ROOT, scratchFile } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';

const calibrate = async (name, ...flags) =>
  (await headlock(['calibrate', join(ROOT, 'examples/evaluator', name), '--format', 'json', ...flags])).json();

test('the example accepts the direct fix, and both channels reject every lexical decoy', async () => {
  const { calibrated, candidates, unpatched } = await calibrate('calibrate.yml', '--decoys');
  const [fix, ...decoys] = candidates;
  const metOf = ({ observations }) => observations.map(({ name, met }) => `${name}: ${met}`);
  expect(calibrated).toBe(true);
  expect(fix).toMatchObject({ transition: { added: { met: 1, of: 1 }, removed: { met: 1, of: 1 } } });
  expect(metOf(fix)).toEqual(['head unobserved: true', 'the reviewed head: true', 'a new head: true']);
  for (const buggy of [unpatched, decoys[1]])
    expect(metOf(buggy)).toEqual(['head unobserved: false', 'the reviewed head: true', 'a new head: true']);
  expect(decoys.map((decoy) => [decoy.static, decoy.behaviour])).toEqual(Array(9).fill(['reject', 'reject']));
});

test('live text with the wrong logic shows the channels disagreeing', async () => {
  expect(await calibrate('disagreement.yml')).toMatchObject({
    calibrated: false,
    reasons: [{ code: 'channels-disagree' }],
    candidates: [{ id: 'fix' }, { id: 'wrong-logic', static: 'accept', behaviour: 'reject' }],
  });
});

test('the manual shows commands that run, their real output, and files that can be read', async () => {
  const stdout = await runBlocks(blocksOf('evaluators.md', 'sh'), { cwd: ROOT });
  expect(stdout).toContain(blocksOf('evaluators.md', 'text')[0]);
  expect(stdout).toContain('exit 1');
  const [policy, file] = blocksOf('evaluators.md', 'yaml');
  expect((await parsePolicy(policy)).rules).toHaveLength(1);
  const { stderr } = await headlock(['calibrate', scratchFile('calibrate.yml', file)]);
  expect(stderr).toMatch(/Cannot read \S+evaluator-plan.json/);
});
