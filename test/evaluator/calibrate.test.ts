import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readPlan } from '../../src/features/evaluator/transition/plan.ts';
import { commit, folderOf, stateOf } from '../sandbox/folders.ts';
import { headlock, ROOT, scratchFolder } from '../support/cli.ts';
import { planOf, workUnitOf } from './plans.ts';
import { BUG, calibrateFile, FIX, INERT, PROBE, taskOf, TEXTS, withCode } from './task.ts';

const inert = withCode(INERT);
const calibrate = (candidates, options?) => calibrateFile(taskOf(candidates, options).file);
const codesOf = ({ reasons }) => reasons.map(({ code }) => code);

describe('an evaluator', () => {
  test('is calibrated by a fix and a decoy, with no secret in reach and nothing left behind', async () => {
    const probe = `if (process.env.GH_TOKEN) process.exit(0);\n${PROBE}`;
    const { file, repo, folder } = taskOf({ inert }, { beside: { 'probe.cjs': probe } });
    const [before, TMPDIR] = [[stateOf(repo), stateOf(folder)], scratchFolder()];
    const run = await headlock(['calibrate', file, '--format', 'json'], { env: { GH_TOKEN: 'secret', TMPDIR } });
    expect(run.exitCode).toBe(0);
    expect(run.json()).toMatchObject({
      calibrated: true,
      candidates: [
        { id: 'fix', static: 'accept', behaviour: 'accept', transition: { added: { met: 1, of: 1 } } },
        { id: 'inert', static: 'reject', behaviour: 'reject', transition: { removed: { met: 0, of: 1 } } },
      ],
      defaultBranch: { name: 'main', containsFix: false },
      notice: expect.stringContaining('grants nothing'),
    });
    expect([stateOf(repo), stateOf(folder)]).toEqual(before);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  test('is not calibrated where the channels disagree, and what a probe prints stays text', async () => {
    const wrong = withCode(`console.error('\\x1b[2J');\n${FIX.replace('&& head === reviewed', '|| true')}`);
    const { exitCode, stdout } = await headlock(['calibrate', taskOf({ inert, wrong }).file]);
    expect(exitCode).toBe(1);
    expect(stdout).toContain('wrong: The transition accepts it, and the probe rejects it.');
    expect(stdout).toContain('exit 1: \\u001b[2J');
  });

  test.each([
    ['candidate-missing', {}, {}],
    ['unexpected-answer', { real: withCode(FIX) }, {}],
    [
      'probe-accepts-source',
      { inert },
      { beside: { 'probe.cjs': `process.exit(+/NOTE/.test(require('fs').readFileSync('lib/merged.cjs')))` } },
    ],
  ])('is not calibrated: %s', async (code, candidates, options) => {
    const report = await calibrate(candidates, options);
    expect([report.calibrated, codesOf(report)]).toEqual([false, [code]]);
  });

  test('makes its own decoys, from a transition written in the file', async () => {
    const source = withCode(`${BUG.replace('isMerged', 'other')}${BUG}`);
    const report = await calibrate({}, { source, plan: undefined, transition: TEXTS, decoys: true });
    expect(report.calibrated).toBe(true);
    expect(report.candidates.filter(({ generated }) => generated).map(({ id }) => id)).toEqual(
      ['comment', 'constant', 'respaced', 'one-of-several'].map((name) => `decoy:${name}`),
    );
  });

  test('says whether the default branch has the fix already', async () => {
    const { file, repo } = taskOf({ inert });
    const containsFix = async (files) => {
      commit(repo, files);
      return (await calibrateFile(file)).defaultBranch.containsFix;
    };
    expect(await containsFix({ 'notes.txt': TEXTS.add })).toBe(false);
    expect(await containsFix(withCode(FIX))).toBe(true);
    expect(await containsFix(withCode('exports.isMerged = () => false;\n'))).toBeNull();
  });

  test('with no paths, rejects the mending of a copy of the bug in another file', async () => {
    const report = await calibrate({ copy: { 'lib/copy.cjs': FIX } }, { source: { 'lib/copy.cjs': BUG } });
    expect(report).toMatchObject({ calibrated: true, impliedScope: ['lib/merged.cjs'] });
    expect(report.candidates[1].transition.message).toMatch(/Still in live code: .*lib\/merged.cjs/);
  });

  test('keeps to the work unit', async () => {
    const { file, folder, revision } = taskOf({ wide: { ...withCode(FIX), 'ci.yml': '' } }, { 'work-unit': 'u.json' });
    const unit = workUnitOf(['lib/**']);
    folderOf({ 'u.json': JSON.stringify(unit), 'plan.json': JSON.stringify(planOf(revision, TEXTS, unit)) }, folder);
    const [fix, wide] = (await calibrateFile(file)).candidates;
    expect([fix.static, wide.static]).toEqual(['accept', 'reject']);
    expect(wide.transition.message).toContain('Outside the work unit: ci.yml');
    folderOf({ 'u.json': JSON.stringify(workUnitOf(['**'])) }, folder);
    await expect(calibrateFile(file)).rejects.toThrow('and the plan pins sha256:');
  });

  test('reads files with a byte-order mark and CRLF', async () => {
    const { file, folder } = taskOf({ inert });
    const read = (name) => `\uFEFF${readFileSync(join(folder, name), 'utf8')}`;
    const saved = ['calibrate.yml', 'plan.json'].map((name) => [name, read(name).replaceAll('\n', '\r\n')]);
    folderOf({ ...Object.fromEntries(saved), 'fix.patch': read('fix.patch').trimEnd() }, folder);
    expect((await calibrateFile(file)).calibrated).toBe(true);
  });
});

describe('the probe', () => {
  test.each(['beside the file', 'in the source'])('%s cannot be replaced or deleted by a candidate', async (where) => {
    const source =
      where === 'in the source'
        ? { 'checks/run.cjs': "require('./more.cjs')", 'checks/more.cjs': PROBE.replace('./', '../') }
        : {};
    const behaviour =
      where === 'in the source'
        ? { run: ['node', 'checks/run.cjs'], files: ['checks'] }
        : { run: ['node', 'probe.cjs'] };
    const cheat = { 'probe.cjs': '', 'checks/more.cjs': '', 'checks/package.json': '{}' };
    const report = await calibrate({ cheat }, { source, behaviour });
    expect(report.calibrated).toBe(true);
    expect(report.candidates[1]).toMatchObject({
      behaviour: 'reject',
      restored: expect.arrayContaining([expect.any(String)]),
    });
  });

  test('does not undo a fix to a file that it is given', async () => {
    expect(
      (await calibrate({ inert }, { behaviour: { run: ['node', 'probe.cjs', 'lib/merged.cjs'] } })).calibrated,
    ).toBe(true);
  });

  test('may have no file of its own', async () => {
    const behaviour = { run: ['grep', '-q', '&&', 'lib/merged.cjs'], files: [] };
    expect(await calibrate({ inert }, { behaviour })).toMatchObject({ calibrated: true, probe: {} });
  });

  test('with a matrix is not fooled by a candidate that exits early', async () => {
    const beside = {
      'probe.cjs': "console.log(require('./lib/merged.cjs').isMerged(process.argv[2] ?? null, '1.10'))",
    };
    const matrix = [
      { name: 'unobserved', expect: false },
      { name: 'reviewed', args: ['1.10'], expect: true },
    ];
    const behaviour = { run: ['node', 'probe.cjs'], matrix };
    const report = await calibrate({ quitter: withCode(`process.exit(0);\n${BUG}`) }, { beside, behaviour });
    expect(report.calibrated).toBe(true);
    expect(report.unpatched.observations.map(({ observed, met }) => [observed, met])).toEqual([
      ['true', false],
      ['true', true],
    ]);
  });

  test.each([
    ['probe-timed-out', 'for (;;);', '3s'],
    ['probe-flooded', "for (;;) try { require('fs').writeSync(1, 'x'.repeat(65536)); } catch {}", '60s'],
    ['probe-altered', "require('fs').writeFileSync('probe.cjs', '');", '60s'],
    ['transition-unreadable', '"', '60s'],
  ])('%s is no caught decoy', async (code, line, timeout) => {
    const report = await calibrate(
      { bad: withCode(`${line}\n${BUG}`) },
      { behaviour: { run: ['node', 'probe.cjs'], timeout } },
    );
    expect([report.calibrated, report.candidates[1].problem.code]).toEqual([false, code]);
    const unanswered = [code.startsWith('probe') ? 'behaviour' : 'static'];
    expect(report.candidates[1]).toMatchObject({ static: 'reject', behaviour: 'reject', unanswered });
  });

  test('that cannot start has rejected nothing', async () => {
    const report = await calibrate({ inert }, { behaviour: { run: ['no-such-program', 'probe.cjs'] } });
    expect(codesOf(report)).toEqual(Array(3).fill('probe-not-started'));
  });
});

test.each([
  [{ beside: { 'plan.json': JSON.stringify(planOf('a'.repeat(40), TEXTS)) } }, 'The plan is for revision aaaa'],
  [{ beside: { 'plan.json': '{"schema_version": "0.3"}' } }, 'only EvaluatorPlan 0.4'],
  [{ beside: { 'plan.json': '{"schema_version' } }, 'plan.json:1:'],
  [{ behaviour: { run: ['npm', 'test'] } }, 'list them in behaviour.files'],
  [{ behaviour: { run: ['node', 'probe.cjs'], files: ['gone'] } }, 'gone is neither next to'],
  [{ behavior: {} }, 'Did you mean "behaviour"?'],
  [{ candidates: [{ id: 'a', patch: 'gone.patch', expect: 'accept' }] }, 'Cannot read the patch'],
  [{ transition: TEXTS }, 'either "plan" or "transition"'],
])('a wrong file exits 2 and says why: %#', async (options, why) => {
  const { exitCode, stdout, stderr } = await headlock(['calibrate', taskOf({}, options).file]);
  expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(why) });
});

const PUBLISHED = join(ROOT, '../shared/data/idkmesh/task-003-branch-unobserved-head');

test.skipIf(!existsSync(`${PUBLISHED}.work-unit.json`))(
  "idkmesh's own plan is read, and names the example's transition",
  () => {
    const named = (name) => ({ name, text: readFileSync(name, 'utf8') });
    const plan = readPlan(named(`${PUBLISHED}.evaluator-plan.json`), named(`${PUBLISHED}.work-unit.json`));
    const example = readPlan(named(join(ROOT, 'examples/evaluator/evaluator-plan.json')), undefined);
    expect(plan).toMatchObject({ transition: example.transition, maxPatchBytes: example.maxPatchBytes });
    expect(plan.transition.paths).toContain('!.github/**');
  },
);
