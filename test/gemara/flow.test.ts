import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { sha256 } from '../../src/core/digest.ts';
import { readYaml } from '../../src/core/document/yaml.ts';
import { readGemara } from '../../src/features/gemara/core/read/artifact.ts';
import { exportFile } from '../../src/features/gemara/jobs/export.ts';
import { check, judge } from '../../src/index.ts';
import { folderOf } from '../sandbox/folders.ts';
import { headlock, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { publishGemara } from '../support/base-policies.ts';
import { APPROVED, CI, expectDecision, messagesOf, policyText, readyChange, worldWith } from '../support/judging.ts';
import { fullsendReport, fullsendRisk } from '../support/reviewer-bodies.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { ANSWERS, baselineClone, DATA, EXAMPLE, filesIn, logsOn, POLICIES, read } from './scenes.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge?.stop());

const artifactIn = (text) => readGemara(readYaml(text, 'artifact.yaml'));
const judged = async ({ env }, { url }) => (await headlock(['check', url, '--format', 'json'], { env })).json();

test('check and merge write logs that say what happened', async () => {
  const logs = await logsOn(forge);
  const gists = Object.entries(logs).map(([name, { check: checked, merge }]) => [
    name,
    `${checked.exitCode} ${artifactIn(checked.stdout).result}, ${merge.exitCode} ${artifactIn(merge.stdout).disposition}`,
  ]);
  expect(Object.fromEntries(gists)).toEqual({
    merged: '0 Passed, 0 Clear',
    failed: '1 Failed, 1 Enforced',
    waiting: '8 Needs Review, 8 Enforced',
    unanswered: '1 Unknown, 1 Enforced',
    waived: '0 Needs Review, 0 Tolerated',
    shadow: '1 Failed, 1 Tolerated',
    ungranted: '0 Passed, 1 Enforced',
    wrongPin: '1 Unknown, 1 Enforced',
  });

  const { target, evaluations, metadata } = artifactIn(logs.failed.check.stdout);
  const requirement = { 'reference-id': 'merge-controls', 'entry-id': 'TESTED-1' };
  const plan = { 'reference-id': 'merge-policy', 'entry-id': 'tested' };
  expect(target.version).toBe(logs.failed.head);
  expect(evaluations[0]['assessment-logs']).toMatchObject([{ requirement, plan, result: 'Failed' }]);
  expect(JSON.stringify(metadata)).toContain(sha256(read(EXAMPLE, 'catalog.yaml')));
  expect(logs.failed.check.stdout).not.toMatch(/[\p{Bidi_Control}]/u);
  const justificationOf = ({ merge }) => artifactIn(merge.stdout).actions[0].justification;
  expect(justificationOf(logs.failed).assessments[0]).toMatchObject({ requirement, plan, result: 'Failed' });
  expect(justificationOf(logs.waived).exceptions[0].remarks).toContain('bob applied the waiver hurry');
});

const plan = (policy) => policy.adherence['assessment-plans'][0];

test.each([
  ['scope.out', (policy) => (policy.scope.out = { technologies: ['docs'] })],
  ['is Manual', (policy) => (plan(policy)['evaluation-methods'][0].mode = 'Manual')],
  ['"level"', (policy) => (plan(policy).parameters = [{ id: 'level', label: 'Level', description: 'How much.' }])],
  ['Did you mean "TESTED-1"', (policy) => (plan(policy)['requirement-id'] = 'TESTED-2')],
  ['both planned and excluded', (policy) => (policy.imports.catalogs[0].exclusions = ['TESTED'])],
  ['version "2"', (policy) => (policy.metadata['mapping-references'][0].version = '2')],
])('a Gemara floor is refused by name: %s', async (named, mutate) => {
  const policy = parse(read(EXAMPLE, 'policy.yaml'));
  mutate(policy);
  const folder = folderOf({ 'policy.yaml': stringify(policy), 'catalog.yaml': read(EXAMPLE, 'catalog.yaml') });
  const world = await worldWith(forge, ANSWERS, { extends: [await publishGemara(await forge.world(), folder)] });
  const decision = await judged(world, await readyChange(world));
  expect(messagesOf(expectDecision(decision, 'hold', 'floor-invalid'))).toContain(named);
});

describe('an exported policy gives the same results', () => {
  const gist = ({ verdict, results }) => [verdict, results.map(({ id, status, code }) => `${id} ${status} ${code}`)];

  test.each(POLICIES)('as a local file: example %#', async (policy) => {
    const { files } = await exportFile(policy, { out: scratchFolder(), id: 'merge-policy', owner: 'Owners' });
    const settings = ({ decision, policy: { mode, grants } }) => [gist(decision), mode, grants.map(({ id }) => id)];
    for (const evidence of filesIn(join(ROOT, 'examples/evidence')))
      expect(settings(await judge(evidence, { policy: files[1] }))).toEqual(
        settings(await judge(evidence, { policy })),
      );
  });

  test('as a floor, with its parameters', async () => {
    const [out, native] = [scratchFolder(), join(ROOT, 'examples/shared')];
    await headlock(['policy', 'export', join(native, 'floor.yml'), '--out', out]);
    const shared = await forge.world();
    const verdicts = [];
    for (const floor of [await publishGemara(shared, native, ['floor.yml']), await publishGemara(shared, out)]) {
      const world = await worldWith(forge, [], {
        extends: [{ ...floor, with: { checks: 'test', owners: 'bob' } }],
      });
      for (const path of ['src/a.ts', 'auth/a.ts']) {
        const change = await readyChange(world, { [path]: '' });
        await change.comment('fullsend', fullsendReport(change.head));
        await change.review('fullsend', 'approve');
        await change.comment('fullsend', fullsendRisk(1, change.head));
        verdicts.push(gist(await judged(world, change)));
      }
    }
    expect(verdicts.map(([verdict]) => verdict)).toEqual(['allow', 'wait', 'allow', 'wait']);
    expect(verdicts.slice(2)).toEqual(verdicts.slice(0, 2));
  });

  test('and overwrites no file of yours', async () => {
    const out = folderOf({ 'policy.yaml': 'Mine.' });
    const ran = await headlock(['policy', 'export', scratchFile('p.yml', policyText([CI])), '--out', out]);
    expect([ran.exitCode, readdirSync(out), read(out, 'policy.yaml')]).toEqual([2, ['policy.yaml'], 'Mine.']);
  });

  test('but replaces its own, once git has checked them out with CRLF', async () => {
    const [policy, first] = [scratchFile('p.yml', policyText([CI])), scratchFolder()];
    const options = { id: 'merge-policy', owner: 'Owners' };
    await exportFile(policy, { ...options, out: first });
    const out = folderOf({ 'policy.yaml': read(first, 'policy.yaml').replaceAll('\n', '\r\n') });
    await exportFile(policy, { ...options, out, owner: 'Successors' });
    expect(read(out, 'policy.yaml')).toContain('Successors');
  });
});

describe('the Baseline', () => {
  const imported = async (...args) => {
    const out = scratchFolder();
    return { out, ...(await headlock(['policy', 'import', ...args, '--out', out])) };
  };

  test('is imported with its words and provenance, and not from an edited clone', async () => {
    const { root, head } = baselineClone();
    const { out, stdout } = await imported(root, 'qa-07.01', 'OSPS-DO-01.01');
    expect(stdout).toMatch(/QA-07.01 is worded differently.*\n.*DO-01.01 has no shipped rule/);
    const { metadata, controls } = artifactIn(read(out, 'catalog.yaml'));
    expect(controls[0]['assessment-requirements'][0].text).toBe('The words of OSPS-QA-07.01.');
    const [{ version, description }] = metadata['mapping-references'];
    expect(version).toBe('v1');
    expect(description).toContain(`commit ${head}`);
    expect(description).toContain(`OSPS-AA.yaml sha256:${sha256(read(root, 'baseline/OSPS-AA.yaml'))}`);

    folderOf({ 'baseline/OSPS-AA.yaml': read(root, 'baseline/OSPS-AA.yaml').replace('words', 'lack') }, root);
    expect(await imported(root)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is not as it is at') });
  });

  test('each of its six rules stops the change that breaks it', async () => {
    const { out } = await imported(baselineClone().root);
    const floor = { ...(await publishGemara(await forge.world(), out)), with: { tests: 'test' } };
    const unmet = async ({ protection = {}, message, mutate = async () => {}, suite = 'test' }) => {
      const world = await worldWith(forge, [], { extends: [floor] });
      await world.protect('main', { approvals: 1, enforceAdmins: true, ...protection });
      const [{ authorEmail }] = (await judge((await world.open({ a: '' })).url, { env: world.env })).evidence.commits
        .value;
      const change = await world.open({ b: '' }, { message: message ?? `Add\n\nSigned-off-by: C <${authorEmail}>` });
      await change.check(suite, 'success');
      await change.review('alice', 'approve');
      await mutate(change);
      const { results } = await check(change.url, { env: { ...world.env, GH_ENTERPRISE_TOKEN: world.token('owner') } });
      return results.filter(({ status }) => status !== 'passed').map(({ id }) => id.replace('OSPS-', ''));
    };
    expect(await unmet({})).toEqual([]);
    expect(await unmet({ protection: { approvals: 0 } })).toEqual(['AC-03.01']);
    expect(await unmet({ protection: { allowsDeletions: true } })).toEqual(['AC-03.02']);
    expect(await unmet({ message: 'Add' })).toEqual(['LE-01.01']);
    expect(await unmet({ mutate: (change) => change.check('optional', 'failure') })).toContain('QA-03.01');
    expect(await unmet({ suite: 'lint' })).toEqual(['QA-06.01']);
    expect(await unmet({ mutate: (change) => change.dismiss('alice') })).toEqual(['QA-07.01']);
  });

  test.skipIf(!existsSync(DATA))("upstream's files have the wording that the rules were written for", async () => {
    const provenance = ['--release', 'unreleased', '--commit', 'b'.repeat(40)];
    const { out, stdout } = await imported(join(DATA, 'osps'), ...provenance, '--tests', 'test');
    expect(stdout.split('\n')).toHaveLength(1);
    const requirements = (text) => parse(text).controls.flatMap((control) => control['assessment-requirements']);
    const textIn = (text) => requirements(text).find(({ id }) => id === 'OSPS-QA-07.01').text;
    expect(textIn(read(out, 'catalog.yaml'))).toBe(textIn(read(DATA, 'osps/OSPS-QA.yaml')));
  });
});

test.skipIf(!existsSync(DATA))('a public merge policy is pinned, answered and assessed', async () => {
  const shared = await forge.world();
  await publishGemara(shared, join(DATA, 'gemara-lab'), readdirSync(join(DATA, 'gemara-lab')));
  const rules = [
    { id: 'scope', satisfies: 'OWNER-SCOPE-1', change: { 'only-paths': 'src/**' } },
    { ...APPROVED, satisfies: ['REVIEW-CLEAR-1', 'EVIDENCE-CURRENT-1'] },
    { ...CI, satisfies: 'CHECKS-PASS-1' },
  ];
  const file = scratchFile('.headlock.yml', policyText(rules));
  const pinned = await headlock(['policy', 'pin', shared.repoUrl, 'common-policy.json', '--file', file], {
    env: shared.env,
  });
  expect(pinned.stdout).toMatch(/added .*catalog.json.*\nTo do: No rule answers the requirement PROTECTIONS-ACTIVE-1/);

  const world = await worldWith(forge, rules, parse(read(file)));
  const change = await readyChange(world);
  expectDecision(await judged(world, change), 'hold', 'requirement-unanswered');
  const last = { id: 'base', satisfies: 'PROTECTIONS-ACTIVE-1', protections: { require: 'protected' } };
  await world.commit({ '.headlock.yml': stringify({ ...parse(read(file)), rules: [...rules, last] }) });
  await world.protect('main', {});
  const log = artifactIn((await headlock(['check', change.url, '--format', 'gemara'], { env: world.env })).stdout);
  expect(log.result).toBe('Passed');
  expect(log.evaluations.filter(({ control }) => control['reference-id'] === 'owner-merge-controls')).toHaveLength(5);
});
