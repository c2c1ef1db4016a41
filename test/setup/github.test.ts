import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { judge, parsePolicy } from '../../src/index.ts';
import { diagnose } from '../../src/gate/setup/doctor.ts';
import { describeSetupContract } from '../contract/setup.ts';
import { headlock, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { APPROVED, CI, codesOf, policyText, readyChange, worldWith } from '../support/judging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { draftOf, expectFindings } from '../support/setup-commands.ts';
import { READ, WRITE } from '../worlds/github/accounts.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { tap } from '../worlds/tap.ts';

const GATE = { context: 'headlock/main', app: 'github-actions' };
const withToken = (world, ...token) => ({ ...world.env, GH_ENTERPRISE_TOKEN: world.token(...token) });

function harden(world, options = {}) {
  world.ruleset({ requiredChecks: [GATE], approvals: 0, ...options });
  return withToken(world, 'owner', { ...READ, administration: 'write' });
}

describeSetupContract('GitHub', startGitHub, {
  ciApp: 'github-actions',
  harden: (world) => harden(world),
  loosen(world) {
    world.repo.rulesets.length = 0;
    world.ruleset({ requiredChecks: [GATE], bypass: ['admins'] });
  },
  mergerEnv: (world) => withToken(world, 'owner', { ...WRITE, administration: 'write' }),
  requireApprovals: (world, approvals) => world.ruleset({ approvals }),
});

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge?.stop());

const codesAt = async (id, { repoUrl, env }) =>
  codesOf({ results: (await diagnose(repoUrl, { env })).results.filter((result) => result.id === id) });

describe('the draft', () => {
  test("follows the ruleset's pins, owners and threads", async () => {
    const world = await forge.world();
    const change = await readyChange(world);
    await change.check('test', 'success', { by: 'coder' });
    const parameters = { require_code_owner_review: true, required_review_thread_resolution: true };
    const requiredChecks = ['test', 'unseen'].map((context) => ({ context, app: 'github-actions' }));
    world.ruleset({ requiredChecks, rules: [{ type: 'pull_request', parameters }] });
    expect((await draftOf(world)).rules).toEqual({
      ci: {
        checks: {
          require: [
            { name: 'test', app: 'github-actions', workflow: 'ci.yml' },
            { name: 'unseen', app: 15368 },
          ],
        },
      },
      approved: { approvals: { count: 1 } },
      owners: { approvals: { from: 'codeowners' } },
      threads: { threads: {} },
    });
  });

  test("requires neither what ran after the merge, nor the gate's job, nor a reviewer's check", async () => {
    const world = await forge.world();
    const change = await readyChange(world);
    await change.check('Headlock gate', 'success');
    change.suite({ app: 'greptile-apps', runs: { 'Greptile Review': 'success' } });
    await change.merge();
    await change.check('backport', 'success');
    expect((await draftOf(world)).rules.ci.checks.require).toMatchObject([{ name: 'test' }]);
  });

  test.each([
    ['greptile', { review: { by: 'greptile' } }, '# Guess: it reviewed 1 of 1.'],
    ['greptile-apps', undefined, '#   review: { by: greptile, account: "greptile-apps" }'],
  ])('switches on a reviewer only where %s is really its account', async (account, rule, line) => {
    const world = await forge.world();
    const change = await readyChange(world);
    await change.comment(account, greptileSummary(5, change.head));
    const { rules, policy } = await draftOf(world);
    expect(rules['ai-review']).toEqual(rule);
    expect(policy).toContain(line);
  });

  test("holds any check's name as text that still selects the check, or leaves it out", async () => {
    const pieces = ['"', "'", '\\', '\n', '\r', '\u0085', '\u2028', '\u202e', '\u001b[2J', '\u{e0041}', '##[', ' # '];
    const piece = fc.constantFrom(...pieces, ' }', '\ngrants: []', '$test', '*', ' ', 'é🚀', 'null', 'x'.repeat(600));
    const name = fc.array(piece, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
    const holds = async (names) => {
      const world = await forge.world();
      const change = await readyChange(world);
      for (const each of names) await change.check(each, 'success');
      const { policy, rules } = await draftOf(world);
      expect(policy).not.toMatch(/[^\P{C}\n]|\p{Zl}|##\[/u);
      expect(Object.keys(rules)).toEqual(['ci', 'approved']);
      expect([...names, 'test']).toEqual(expect.arrayContaining(rules.ci.checks.require.map((check) => check.name)));
      const { decision } = await judge(change.url, { env: world.env, policy: scratchFile('draft.yml', policy) });
      expect(decision.verdict).toBe('allow');
    };
    await fc.assert(fc.asyncProperty(fc.array(name, { minLength: 6, maxLength: 14 }), holds), { seed: 5, numRuns: 20 });
  });

  test('says what it could not read, and exits 1', async () => {
    const world = await worldWith(forge, [CI]);
    await readyChange(world);
    const env = withToken(world, 'reader', { ...READ, checks: undefined });
    const args = ['policy', 'init', world.repoUrl, '--out', '-', '--format', 'json'];
    const { exitCode, json } = await headlock(args, { env });
    expect(exitCode).toBe(1);
    expect(json()).toMatchObject({ file: null, replaces: true, unread: [expect.stringContaining('the checks')] });
    expect(json().policy).toContain('# Could not read the checks');
  });
});

describe('the doctor', () => {
  const workflow = (on, run) => JSON.stringify({ on, jobs: { test: { steps: [{ run }] } } });

  test.each([
    [['pull_request', 'merge_group'], { merge_group: null }, []],
    ['pull_request', 'merge_group', ['queue-trigger-missing']],
    ['merge_group', { pull_request: { branches: ['merge_group'] } }, ['queue-trigger-missing']],
    ['merge_group', undefined, ['queue-trigger-unseen']],
  ])('with a queue, CI on %j and the gate on %j gives %j', async (ciOn, gateOn, codes) => {
    const files = {
      '.github/workflows/ci.yml': workflow(ciOn, 'npm test'),
      '.github/workflows/gate.yml': gateOn ? workflow(gateOn, 'headlock check --publish') : 'on: [',
    };
    const world = await worldWith(forge, [CI], { files });
    await readyChange(world);
    harden(world, { mergeQueue: true });
    expect(await codesAt('queue', world)).toEqual(codes);
  });

  test('finds a status that anyone may set, and does not take a hidden bypass list for an empty one', async () => {
    const world = await worldWith(forge, [CI]);
    await judge((await readyChange(world)).url, { env: world.env, publish: true });
    harden(world, { requiredChecks: ['headlock/main'] });
    await expectFindings(world, 'gate-unpinned', 'protection-hidden');
  });

  test('names a missing permission, and a rule that no change can meet', async () => {
    const world = await worldWith(forge, [CI, { id: 'owners', approvals: { from: 'codeowners' } }]);
    await readyChange(world);
    const env = withToken(world, 'reader', { ...READ, checks: undefined });
    expect(await codesAt('access', { ...world, env })).toEqual(['evidence-unobserved']);
    expect(await codesAt('access', world)).toEqual(['codeowners-unusable']);
    expect(await codesAt('publishing', { ...world, env })).toEqual(['evidence-unobserved']);
  });

  test('does not take a proxy that refuses git for a token that cannot merge', async () => {
    const world = await forge.world();
    const proxy = await tap(world);
    proxy.fail(/info\/refs/, async () => ({ status: 403, headers: {}, body: Buffer.from('Blocked') }));
    const codes = await codesAt('reader', { repoUrl: proxy.url(world.repoUrl), env: proxy.env });
    await proxy.stop();
    expect(codes).toEqual(['evidence-unobserved']);
  });

  test('examines a local policy, and exits 2 for a wrong policy or repository', async () => {
    const { repoUrl, env } = await worldWith(forge, [{ id: 'typo', chekcs: {} }]);
    const local = scratchFile('draft.yml', policyText([APPROVED], { grants: [{ id: 'old', until: '2020-01-01' }] }));
    const run = (...args) => headlock(['doctor', ...args], { env });
    expect(await run(repoUrl, '--policy', local)).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('[grant-expired]'),
    });
    expect(await run(repoUrl)).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('[policy-invalid]') });
    expect(await run(`${repoUrl}-gone`)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('HTTP 404') });
  });
});

test('the commands and policies of the guide work in a clone', async () => {
  const world = await forge.world({ name: 'shop' });
  world.ruleset({ requiredChecks: [{ context: 'test', app: 'github-actions' }] });
  const seeds = world.seed.merges(5, () => ({ checks: { test: 'success', lint: 'success' } }));
  for (const { number, head } of seeds) await world.change(number).comment('greptile', greptileSummary(5, head.oid));
  await world.open({ 'a.txt': 'a\n' });
  const change = await readyChange(world);
  await change.check('lint', 'success');
  await change.comment('greptile', greptileSummary(5, change.head));
  const cwd = scratchFolder();
  await execa('sh', ['-ec', 'git init -q; git remote add origin "$0"', world.repoUrl], { cwd });

  const guide = readFileSync(join(ROOT, 'docs/getting-started.md'), 'utf8');
  const blocksOf = (language) =>
    [...guide.matchAll(/^```(\w+)\n(.*?)^```/gms)].filter((block) => block[1] === language).map((block) => block[2]);
  const exitCodes = [];
  for (const [, command] of blocksOf('sh')
    .join('')
    .matchAll(/^headlock (.*?) *(?:#.*)?$/gm))
    exitCodes.push([command, (await headlock(command.split(' '), { env: world.writerEnv, cwd })).exitCode]);
  expect(exitCodes).toEqual([
    ['policy init', 0],
    ['policy lint', 0],
    ['check 7 --policy .headlock.yml', 0],
    ['doctor --policy .headlock.yml', 1],
    ['check 7 --publish', 0],
    ['doctor', 1],
    ['merge 7', 1],
  ]);
  const [draft, additions] = blocksOf('yaml');
  expect(readFileSync(join(cwd, '.headlock.yml'), 'utf8')).toBe(draft);
  await world.commit({ '.headlock.yml': draft.replace(/^mode: .*/m, additions.replace(/\d{4}(?=-)/, '2999')) });
  expect((await parsePolicy(draft)).mode).toBe('shadow');
  // The new policy moved the base, so the writer updates the branch and waits for CI.
  const merge = async () => (await headlock(['merge', '7'], { env: world.writerEnv, cwd })).exitCode;
  expect(await merge()).toBe(8);
  const commit = await world.tip(change.branch);
  for (const name of ['test', 'lint']) await change.check(name, 'success', { commit });
  expect(await merge()).toBe(0);
});
