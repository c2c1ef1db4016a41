import { afterAll, beforeAll, expect, test } from 'vitest';
import { diagnose } from '../../src/gate/setup/doctor.ts';
import { describeSetupContract } from '../contract/setup.ts';
import { readyChange } from '../support/judging.ts';
import { draftOf } from '../support/setup-commands.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { ROLES } from '../worlds/gitlab/state.ts';

const rule = (count, fields = {}) => ({
  rule_type: 'regular',
  approvals_required: count,
  protected_branches: [],
  ...fields,
});

describeSetupContract('GitLab', startGitLab, {
  ciApp: 'gitlab-ci',
  async harden(world) {
    await world.protect('main', { requiredChecks: ['headlock'], push: [ROLES.none] });
    return world.env;
  },
  loosen: (world) => world.protect('main', { requiredChecks: ['headlock'], push: [ROLES.maintainer] }),
  mergerEnv: (world) => ({ ...world.env, GITLAB_TOKEN: world.token('owner') }),
  requireApprovals(world, count) {
    const elsewhere = rule(5, { protected_branches: [{ name: 'release/*' }] });
    world.project.approvalRules = [rule(count), elsewhere, rule(6, { rule_type: 'report_approver' })];
  },
});

let forge;
beforeAll(async () => {
  forge = await startGitLab();
});
afterAll(() => forge?.stop());

const resultOf = async (id, { repoUrl, env }) =>
  (await diagnose(repoUrl, { env })).results.find((result) => result.id === id);

test("a maintainer's token cannot merge with the read_api scope", async () => {
  const world = await forge.world();
  const env = { ...world.env, GITLAB_TOKEN: world.token('owner', 'read_api') };
  expect((await resultOf('reader', { ...world, env })).status).toBe('passed');
});

test('the free tier gets a draft, and is told what requiring the gate takes', async () => {
  const world = await forge.world();
  world.configure({ tier: 'free' });
  expect((await draftOf(world)).unread).toEqual([]);
  expect(await resultOf('gate', world)).toMatchObject({ status: 'failed', next: expect.stringContaining('Ultimate') });
});

test('with no merge request, the status checks are unknown', async () => {
  const world = await forge.world();
  await world.protect('main', { requiredChecks: ['headlock'] });
  expect((await resultOf('gate', world)).status).toBe('unknown');
});

test('a train needs merge request pipelines', async () => {
  const world = await forge.world();
  world.configure({ trains: true });
  const change = await world.open({ 'a.txt': 'a\n' });
  expect((await resultOf('queue', world)).code).toBe('queue-trigger-unseen');
  await change.check('test', 'success');
  await readyChange(world);
  expect((await resultOf('queue', world)).status).toBe('passed');
});
