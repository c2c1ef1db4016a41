// The example is in Python, as the plan that it reproduces is.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parsePolicy } from '../../src/index.ts';
import { commit, folderOf } from '../sandbox/folders.ts';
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

const PUBLISHED = join(ROOT, '../shared/data/idkmesh/task-003-branch-unobserved-head');

test.skipIf(!existsSync(`${PUBLISHED}.work-unit.json`)).for(['', `work-unit: ${PUBLISHED}.work-unit.json`])(
  "idkmesh's own plan judges the decoys in a git repository: %#",
  async (workUnit) => {
    const example = (path) =>
      readFileSync(join(ROOT, 'examples/evaluator', path), 'utf8').replaceAll(
        'branch_audit',
        'branch_convergence_audit',
      );
    const repo = folderOf({});
    const revision = commit(repo, { 'tools/branch_convergence_audit.py': example('source/tools/branch_audit.py') });
    const ids = ['fix', 'comment', 'inert', 'respelled', 'wrong-logic', 'partial', 'invented'];
    const candidates = ids.map((id) => ({ id, patch: `${id}.patch`, expect: id === 'fix' ? 'accept' : 'reject' }));
    const { behaviour } = parse(example('calibrate.yml'));
    const file = { version: 1, source: { repo: '.', revision }, plan: 'plan.json', behaviour, candidates };
    folderOf(
      {
        ...Object.fromEntries(ids.map((id) => [`${id}.patch`, example(`candidates/${id}.patch`)])),
        'plan.json': readFileSync(`${PUBLISHED}.evaluator-plan.json`, 'utf8').replace(
          /(?<="source_revision": ")\w+/,
          revision,
        ),
        'probe.py': example('probe.py'),
        'calibrate.yml': stringify(file) + workUnit,
      },
      repo,
    );
    const report = (await headlock(['calibrate', 'calibrate.yml', '--format', 'json'], { cwd: repo })).json();
    expect(report.reasons).toMatchObject([
      { code: 'channels-disagree', message: expect.stringMatching(/^wrong-logic/) },
    ]);
  },
);
