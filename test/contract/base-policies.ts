// What `extends` and `policy pin` must do on every forge.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';
import { publish, repoOf, withCache } from '../support/base-policies.ts';
import { APPROVED, expectDecision, messagesOf, policyText, readyChange, worldWith } from '../support/judging.ts';
import { tap } from '../worlds/tap.ts';

const CODE = { 'src/app.ts': 'export const app = 1;\n' };
const BOUND_CI = policyText([{ id: 'ci', checks: { require: '$checks' } }], {
  parameters: { checks: { type: 'list' } },
});
const judged = async (url, env) => (await headlock(['check', url, '--format', 'json'], { env })).json();

export function describeBasePoliciesContract(name, startForge) {
  describe(`floors on ${name}`, () => {
    let forge, shared, inner, outer;
    beforeAll(async () => {
      forge = await startForge();
      shared = await forge.world();
      // As an editor on Windows saves it: the pin is of the exact bytes.
      [inner] = await publish(shared, { 'base/ci.yml': `\uFEFF${BOUND_CI.replaceAll('\n', '\r\n')}` });
      const handsOn = { parameters: { tests: { type: 'list' } }, extends: [{ ...inner, with: { checks: '$tests' } }] };
      [outer] = await publish(shared, { 'agents.yml': policyText([APPROVED], handsOn) });
    });
    afterAll(() => forge?.stop());

    const extending = (entry) => worldWith(forge, [], { extends: [{ with: { tests: 'test' }, ...entry }] });

    test('nest, hand parameters on, are named in the decision, and replay offline', async () => {
      const world = await extending(outer);
      const change = await world.open(CODE);
      expectDecision(await judged(change.url, world.env), 'wait', 'approval-missing', 'check-missing');
      await change.check('test', 'success');
      await change.review('alice', 'approve');

      const saved = join(scratchFolder(), 'evidence.json');
      const { stdout } = await headlock(['check', change.url, '--save', saved], { env: world.env });
      for (const { path, commit, sha256: digest } of [outer, inner])
        expect(stdout).toContain(`${path} at ${commit.slice(0, 7)} (sha256 ${digest.slice(0, 12)})`);
      const { policy, results } = expectDecision(await judged(saved), 'allow');
      expect(policy).toMatchObject({ commit: await world.tip('main'), floors: [outer, inner] });
      expect(results.find(({ id }) => id === 'ci').floor).toBe(`${inner.repo}:base/ci.yml`);
    });

    test('cost no request once cached, and a damaged cache is read afresh', async () => {
      const world = await extending(outer);
      const change = await readyChange(world);
      const proxy = await tap(world);
      const env = withCache(proxy.env);
      const requests = async (...args) => {
        proxy.clear();
        expect((await headlock(['check', proxy.url(change.url), ...args], { env })).exitCode).toBe(0);
        return proxy.requests.length;
      };
      try {
        const [cold, warm] = [await requests(), await requests()];
        const noBasePolicy = scratchFile('p.yml', policyText([APPROVED, { id: 'ci', checks: { require: 'test' } }]));
        expect(warm).toBe(world.forge === 'github' ? 1 : await requests('--policy', noBasePolicy));
        expect(cold).toBeGreaterThan(warm);
        const cache = join(env.HOME, '.cache/headlock/pins');
        for (const file of readdirSync(cache)) writeFileSync(join(cache, file), policyText([{ id: 'x', threads: {} }]));
        expect([await requests(), await requests()]).toEqual([cold, warm]);
      } finally {
        await proxy.stop();
      }
    });

    test('hold on a wrong digest, commit, path or repository, even with a warm cache', async () => {
      const world = await extending(outer);
      const change = await readyChange(world);
      const env = withCache(world.env);
      expectDecision(await judged(change.url, env), 'allow');
      for (const [wrong, code] of [
        [{ sha256: inner.sha256 }, 'floor-pin-mismatch'],
        [{ commit: inner.commit }, 'evidence-unobserved'],
        [{ commit: 'a'.repeat(40) }, 'evidence-unobserved'],
        [{ path: 'README.md' }, 'floor-pin-mismatch'],
        [{ repo: `${outer.repo}-gone` }, 'evidence-unobserved'],
        [{ with: {} }, 'floor-parameter'],
      ]) {
        const entry = { ...outer, with: { tests: 'test' }, ...wrong };
        const policy = scratchFile('p.yml', policyText([APPROVED], { extends: [entry] }));
        const ran = await headlock(['check', change.url, '--policy', policy, '--format', 'json'], { env });
        expect(messagesOf(expectDecision(ran.json(), 'hold', code))).toContain(entry.path);
        expect(ran.exitCode).toBe(1);
      }
    });

    test('are added and moved by policy pin, which keeps the rest of the file', async () => {
      const own = await forge.world();
      const [first] = await publish(own, { 'floor.yml': BOUND_CI });
      const original = '# Ours.\r\nversion: 1\r\nrules:\r\n  - { id: threads, threads: {} } # Keep.\r\n';
      const file = scratchFile('.headlock.yml', original);
      const pin = (...args) => headlock(['policy', 'pin', ...args, '--file', file], { env: own.env });
      const text = () => readFileSync(file, 'utf8');

      expect((await pin(own.repoUrl, 'floor.yml')).stdout).toMatch(/^added .*\nTo do: .*"checks" is not bound/);
      expect(parse(text()).extends).toEqual([first]);
      expect(text().startsWith(original)).toBe(true);

      await own.commit({ 'other.md': 'The floor stays as it is.' });
      expect((await pin('--forge', own.repoUrl)).stdout).toMatch(/^unchanged/);
      const before = text();
      const [second] = await publish(own, { 'floor.yml': `${BOUND_CI}# Changed.\n` });
      expect((await pin(own.repoUrl)).stdout).toMatch(/^updated/);
      expect(text()).toBe(before.replace(first.commit, second.commit).replace(first.sha256, second.sha256));
      await pin(repoOf(own), '--commit', first.commit, '--forge', own.repoUrl);
      expect(text()).toBe(before);

      await own.commit({ 'floor.yml': 'version: 1\nrules: []\n' });
      for (const args of [[], ['missing.yml']]) expect((await pin(own.repoUrl, ...args)).exitCode).toBe(2);
      expect(text()).toBe(before);
    });
  });
}
