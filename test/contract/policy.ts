// Where the policy is found, how it is edited and fixed, and what a grant covers, on every forge.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { diagnose } from '../../src/gate/setup/doctor.ts';
import { audit, check } from '../../src/index.ts';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';
import {
  APPROVED,
  CI,
  expectDecision,
  expectVerdict,
  messagesOf,
  policyText,
  readyChange,
  worldWith,
} from '../support/judging.ts';
import { gist, grantingWorld, GRANT, newRecords, writerIn } from '../support/merging.ts';

const VALID = policyText([CI, APPROVED]);
const INVALID = policyText([{ id: 'ci', cheks: {} }]);

export function describePolicyContract(name, startForge) {
  describe(`the policy on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    async function worldOf(files) {
      const world = await forge.world();
      await world.commit(files);
      return world;
    }
    async function greenChange(world, files, options = {}) {
      const change = await world.open(files, options);
      await change.check('test', 'success');
      return change;
    }
    const audited = async (world) => (await audit([world.repoUrl], { env: { ...world.env, ...newRecords() } })).merges;

    test('is read as .headlock.yaml, by an audit too, and cannot gain a rival', async () => {
      const world = await worldOf({ '.headlock.yaml': policyText([{ id: 'two', approvals: { count: 2 } }]) });
      const rival = await readyChange(world, { '.headlock.yml': VALID });
      await expectVerdict(world, rival, 'hold', 'approval-missing', 'policy-change-invalid');
      const change = await readyChange(world);
      expect((await expectVerdict(world, change, 'wait', 'approval-missing')).policy.path).toBe('.headlock.yaml');
      await change.merge();
      expect(await audited(world)).toMatchObject([{ finding: 'premature' }]);
    });

    test('is an error under both extensions, until one is deleted', async () => {
      const world = await worldOf({ '.headlock.yml': VALID, '.headlock.yaml': INVALID });
      await expect(check((await readyChange(world)).url, { env: world.env })).rejects.toThrow('only one can be');
      await expectVerdict(world, await readyChange(world, { '.headlock.yml': null }), 'hold', 'policy-change-invalid');
      await expectVerdict(world, await readyChange(world, { '.headlock.yaml': null }), 'allow');
    });

    test('holds by name where it is misplaced, but for the pull request that renames it', async () => {
      const world = await worldOf({ '.github/headlock.yml': VALID });
      const held = await expectVerdict(world, await readyChange(world), 'hold', 'policy-misplaced');
      expect(messagesOf(held)).toContain('.github/headlock.yml');
      const rename = await readyChange(world, { '.github/headlock.yml': null, '.headlock.yml': VALID });
      await expectVerdict(world, rename, 'allow');
    });

    test('is named in the status where it is the built-in one', async () => {
      const world = await forge.world();
      const change = await readyChange(world);
      await check(change.url, { env: world.env, publish: true });
      expect((await change.statuses()).findLast(({ context }) => context === 'headlock').description).toContain(
        'built-in',
      );
    });

    test('cannot be made invalid or misplaced, approved or not, from a fork too', async () => {
      const world = await worldWith(forge, [CI]);
      const broken = await readyChange(world, { '.headlock.yml': INVALID }, { fork: true });
      expect(messagesOf(await expectVerdict(world, broken, 'hold', 'policy-change-invalid'))).toMatch(
        /\.headlock\.yml:\d+:\d+: .*cheks/,
      );
      const moved = await readyChange(world, { '.headlock.yml': null, 'headlock.yml': VALID });
      await expectVerdict(world, moved, 'hold', 'policy-change-invalid');
      await expectVerdict(world, await readyChange(world, { '.headlock.yml': null, '.headlock.yaml': VALID }), 'allow');
    });

    test('is linted as the merge would leave it, where the default branch has edited it too', async () => {
      const rules = (...ids) => `version: 1\nrules:\n${ids.map((id) => `  - { id: ${id}, checks: {} }\n`).join('')}`;
      const world = await worldOf({ '.headlock.yml': rules('a', 'b', 'c') });
      const twice = await readyChange(world, { '.headlock.yml': rules('a', 'b', 'c', 'new') });
      const other = await readyChange(world, { '.headlock.yml': rules('a', 'b', 'c', 'other') });
      await world.commit({ '.headlock.yml': rules('new', 'a', 'b', 'c') });
      const codesOf = async ({ url }) => (await check(url, { env: world.env })).results.map(({ code }) => code);
      expect(await codesOf(twice)).toContain('policy-change-invalid');
      expect(await codesOf(other)).not.toContain('policy-change-invalid');
    });

    test('is found as .headlock.yaml by lint, init and doctor', async () => {
      const world = await worldOf({ '.headlock.yaml': VALID });
      const cwd = dirname(scratchFile('.headlock.yaml', VALID));
      const run = (...args) => headlock(args, { cwd, env: world.env });
      expect((await run('policy', 'lint')).stdout).toBe('.headlock.yaml is a valid policy.');
      expect((await run('policy', 'init', world.repoUrl)).stderr).toContain('.headlock.yaml exists');
      expect(messagesOf(await diagnose(world.repoUrl, { env: world.env }))).toContain('.headlock.yaml is valid');
      writeFileSync(join(cwd, '.headlock.yml'), VALID);
      expect(await run('policy', 'lint')).toMatchObject({
        exitCode: 2,
        stdout: expect.stringContaining('only one can be'),
      });
    });

    test('is found as .headlock.yaml by pin', async () => {
      const world = await worldOf({ 'base.yml': VALID });
      const path = scratchFile('.headlock.yaml', VALID);
      await headlock(['policy', 'pin', world.repoUrl, 'base.yml'], { cwd: dirname(path), env: world.env });
      expect(readFileSync(path, 'utf8')).toContain('base.yml');
    });

    test('can be fixed when it is invalid, with a person and no grant', async () => {
      const world = await worldOf({ '.headlock.yml': INVALID });
      const fixed = { '.headlock.yml': policyText([CI], { mode: 'enforce', grants: [GRANT] }) };
      const fix = await greenChange(world, fixed);
      await expectVerdict(world, fix, 'wait', 'approval-missing', 'gate-change-unapproved', 'review-missing');
      await fix.review('alice', 'approve');
      const saved = join(scratchFolder(), 'evidence.json');
      expect((await headlock(['check', fix.url, '--save', saved], { env: world.env })).exitCode).toBe(0);
      expect(expectDecision(await check(saved), 'allow').builtIn).toBe(true);
      expect(gist(await writerIn(world).merge(fix))).toBe('shadow grant-policy-change');
      const wider = await readyChange(world, { ...fixed, 'a.txt': 'a\n' });
      await expect(check(wider.url, { env: world.env })).rejects.toThrow('cheks');
    });

    test("lets a gate editor change an agent's settings alone, and nobody else", async () => {
      const world = await forge.world();
      await world.commit({ '.headlock.yml': policyText([CI], { 'gate-editors': world.login('alice') }) });
      const settings = { 'app/.claude/settings.json': '{}\n' };
      await expectVerdict(world, await greenChange(world, settings), 'wait', 'gate-change-unapproved');
      const own = await greenChange(world, { 'AGENTS.md': 'Test first.\n' }, { by: 'alice' });
      await expectVerdict(world, own, 'allow');
      await world.commit({ 'moved.txt': 'a\n' });
      await own.updateBranch('bob');
      await own.check('test', 'success');
      await expectVerdict(world, own, 'allow');
      await own.push(settings, { by: 'coder', as: 'alice' });
      await own.push({ 'AGENTS.md': 'Test twice.\n' }, { by: 'alice' });
      await own.check('test', 'success');
      await expectVerdict(world, own, 'wait', 'gate-change-unapproved');
    });

    test('asks a person about a pull request with no file, and grants it nothing', async () => {
      const world = await grantingWorld(forge, { rules: [CI] });
      const change = await world.open({ 'a.txt': 'a\n' });
      await change.push({ 'a.txt': null });
      await change.check('test', 'success');
      await expectVerdict(world, change, 'wait', 'empty-change-unapproved');
      await change.review('alice', 'approve');
      expect(gist(await writerIn(world).merge(change))).toBe('none grant-empty-change');
    });

    test('grants no limit of lines to a script with a NUL in it, but does to a plain rename', async () => {
      const grants = [{ ...GRANT, when: { 'max-lines': 200 } }];
      const world = await grantingWorld(forge, { grants, files: { 'old.txt': 'kept\n' } });
      const writer = writerIn(world);
      const script = await readyChange(world, { 'run.sh': `\0${'echo\n'.repeat(5000)}` });
      expect(gist(await writer.merge(script))).toBe('none size-unknown');
      const rename = await readyChange(world, { 'old.txt': null, 'new.txt': 'kept\n' });
      expect((await writer.merge(rename)).action).toBe('merged');
    });

    test('leaves a merge into a release branch clean, though an audit notes where it went', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      const release = await world.open({ 'version.txt': '1\n' });
      await release.close();
      await (await readyChange(world, { 'fix.txt': 'a\n' }, { base: release.branch })).merge();
      const { exitCode, json } = await headlock(['audit', world.repoUrl, '--format', 'json'], { env: world.env });
      expect(json().merges).toMatchObject([{ finding: 'clean', alarms: [{ alarm: 'not-on-default-branch' }] }]);
      expect(exitCode).toBe(0);
    });

    test("grants nothing into a stack's parent, and an audit notes what never left one", async () => {
      const world = await grantingWorld(forge);
      const parent = await world.open({ 'a.txt': 'a\n' }, { title: 'parent' });
      const child = (title) => readyChange(world, { [`${title}.txt`]: 'b\n' }, { base: parent.branch, title });
      const early = await child('early');
      expect(gist(await writerIn(world).merge(early))).toBe('none stack-waiting');
      await early.merge();
      const stranded = async () =>
        (await audited(world))
          .filter(({ alarms }) => alarms.some(({ alarm }) => alarm === 'not-on-default-branch'))
          .map(({ title }) => title);
      expect(await stranded()).toEqual(['early']);
      await parent.merge({ method: 'squash' });
      await (await child('late')).merge();
      expect(await stranded()).toEqual(['late']);
    });
  });
}
