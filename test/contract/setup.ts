// `policy init` and `doctor`, as they behave on every forge.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { judge } from '../../src/index.ts';
import { diagnose } from '../../src/gate/setup/doctor.ts';
import { headlock, scratchFolder } from '../support/cli.ts';
import { CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { draftOf, expectFindings } from '../support/setup-commands.ts';
import { respond, tap } from '../worlds/tap.ts';

const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();
const fileOf = (name) => ({ [`${name}.txt`]: `${name}\n` });

/**
 * `dialect.ciApp` is the app behind the world's checks. `harden` protects main soundly, and gives the `env` of a reader
 * that sees it all; `loosen` lets someone bypass; `mergerEnv` holds a read token that can merge.
 */
export function describeSetupContract(name, startForge, dialect) {
  describe(`the first ten minutes on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    async function soundWorld(rest = {}) {
      const world = await worldWith(forge, [CI], rest);
      const change = await readyChange(world);
      const env = await dialect.harden(world, forge);
      await judge(change.url, { env: world.env, publish: true });
      return { ...world, env };
    }

    test('the draft pins the checks that merged changes share, and allows one more like them', async () => {
      const world = await forge.world();
      for (const extra of ['first', 'second']) {
        const merged = await readyChange(world, fileOf(extra));
        await merged.check(extra, 'success');
        await merged.merge();
      }
      const open = await readyChange(world);
      await open.check('planted', 'success');
      const cwd = scratchFolder();
      const run = (...args) => headlock(args, { env: world.env, cwd });

      const written = await run('policy', 'init', world.repoUrl);
      const { policy, rules } = await draftOf(world);
      expect(rules.ci.checks.require).toMatchObject([{ name: 'test', app: dialect.ciApp }]);
      expect(policy).toContain('# Guess: it passed on 2 of 2.');
      expect(written).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Wrote .headlock.yml.') });
      expect(readFileSync(join(cwd, '.headlock.yml'), 'utf8')).toBe(policy);
      expect((await run('check', open.url, '--policy', '.headlock.yml')).exitCode).toBe(0);

      writeFileSync(join(cwd, '.headlock.yml'), 'mine');
      const again = await run('policy', 'init', world.repoUrl);
      expect(again).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('.headlock.yml exists') });
      expect(readFileSync(join(cwd, '.headlock.yml'), 'utf8')).toBe('mine');
    });

    test("the draft takes the branch's required checks and approvals, and never requires the gate", async () => {
      const world = await forge.world();
      await readyChange(world);
      await world.protect('main', { requiredChecks: ['audit', 'headlock'] });
      await dialect.requireApprovals(world, 2);
      const { rules } = await draftOf(world);
      expect(rules.ci.checks.require.map((check) => check.name)).toEqual(['audit', 'test']);
      expect(rules.approved).toEqual({ approvals: { count: 2 } });
    });

    test('a new repository gets a draft of guesses, and a list of what to do', async () => {
      const world = await forge.world();
      const { rules, policy, replaces } = await draftOf(world);
      expect(rules).toEqual({ ci: { checks: {} }, approved: { approvals: { count: 1 } } });
      expect([policy.match(/Guess:/g).length, replaces]).toEqual([2, false]);
      const { exitCode, json } = await headlock(['doctor', world.repoUrl, '--format', 'json'], { env: world.env });
      const codes = Object.fromEntries(json().results.map(({ id, code }) => [id, code]));
      expect(exitCode).toBe(1);
      expect(codes).toMatchObject({
        policy: 'policy-missing',
        gate: 'gate-not-required',
        protection: 'base-unprotected',
        access: 'no-changes',
      });
    });

    test('merged changes alone show that the token can read what the policy needs', async () => {
      const world = await worldWith(forge, [CI, { id: 'threads', threads: {} }]);
      await (await readyChange(world)).merge({ method: 'squash' });
      const { results } = await diagnose(world.repoUrl, { env: world.env });
      expect(results.find(({ id }) => id === 'access')).toMatchObject({ status: 'passed' });
    });

    test('a sound set-up has no finding, and each fault in it is named', async () => {
      const world = await soundWorld();
      const text = await headlock(['doctor', world.repoUrl], { env: world.env });
      expect(text, text.stdout).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^Nothing found/) });
      const merger = { ...world, env: dialect.mergerEnv(world) };
      await expectFindings(merger, 'reader-can-merge');
      await dialect.loosen(world);
      await expectFindings(world, 'bypass-allowed', 'direct-push-allowed');
    });

    test('enforcing needs a writer that can merge, and a grant with time left', async () => {
      const grants = [{ id: 'all', until: inDays(13) }];
      const world = await soundWorld({ mode: 'enforce', grants });
      const withWriter = (HEADLOCK_WRITER_TOKEN) => ({ ...world, env: { ...world.env, HEADLOCK_WRITER_TOKEN } });
      await expectFindings(world, 'grant-expiring', 'writer-unseen');
      await expectFindings(withWriter(world.writerEnv.HEADLOCK_WRITER_TOKEN), 'grant-expiring');
      const readToken = Object.entries(world.env).find(([variable]) => variable.endsWith('TOKEN'))[1];
      await expectFindings(withWriter(readToken), 'grant-expiring', 'writer-cannot-merge', 'writer-is-reader');
    });

    test('a gate that nobody publishes, a misspelt check and an unknown team would leave it stuck', async () => {
      const world = await forge.world();
      await readyChange(world);
      const rules = [
        { id: 'ci', checks: { require: ['tset'] } },
        { id: 'rare', when: { paths: 'auth/**' }, checks: { require: ['audit'] } },
        { id: 'team', when: { paths: 'auth/**' }, approvals: { from: '@acme/nobody' } },
      ];
      await world.commit({ '.headlock.yml': policyText(rules) });
      const env = await dialect.harden(world, forge);
      const codes = ['check-never-reports', 'evidence-unobserved', 'gate-silent'];
      const { results } = await expectFindings({ ...world, env }, ...codes);
      expect(results.find(({ id }) => id === 'checks').message).toBe('Required, but on no recent pull request: tset.');
    });

    test('nothing is written, and whichever read fails, the set-up is not called sound', async () => {
      const world = await soundWorld();
      const proxy = await tap(world);
      try {
        const run = () => diagnose(proxy.url(world.repoUrl), { env: proxy.env }).catch(() => ({ sound: false }));
        expect((await run()).sound).toBe(true);
        // GitLab's reader fetches the policy again with each change, and the doctor has no use for that copy.
        const asked = proxy.requests.filter(
          ({ path, body }) => !/\.headlock\.ya?ml\?ref=HEAD|"ref":"HEAD"/.test(`${path}${body}`),
        );
        await draftOf({ repoUrl: proxy.url(world.repoUrl), env: proxy.env });
        expect(proxy.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
        // One change that cannot be read is no fault of the set-up, so a read fails for all of them alike.
        const kindOf = ({ path, body }) => `${path}${body}`.replace(/[0-9a-f]{40}|\d+/g, '');
        const unnoticed = [];
        for (const kind of new Set(asked.map(kindOf))) {
          proxy.clear();
          proxy.fail((request) => kindOf(request) === kind, respond(400, { message: 'Refused' }));
          if ((await run()).sound) unnoticed.push(kind);
        }
        expect(unnoticed).toEqual([]);
      } finally {
        await proxy.stop();
      }
    }, 60_000);
  });
}
