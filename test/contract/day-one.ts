// The policy features that need more of a forge than a usual verdict does.
import { afterAll, beforeAll, describe, test } from 'vitest';
import { APPROVED, CI, expectVerdict, readyChange, worldWith } from '../support/judging.ts';

/** `dialect` gives what differs between forges: a CODEOWNERS file, making a team, and finding a label's id. */
export function describeDayOneContract(name, startForge, dialect) {
  describe(`day-one policies on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    test("CODEOWNERS is the default branch's, and its teams are looked up", async () => {
      const world = await worldWith(forge, [{ id: 'owners', approvals: { from: 'codeowners' } }]);
      const team = await dialect.team(forge, world, 'security', ['bob']);
      await world.commit({ CODEOWNERS: dialect.codeowners('auth', team) });
      await expectVerdict(world, await readyChange(world), 'allow');
      const change = await readyChange(world, {
        'auth/key.ts': 'export {};\n',
        CODEOWNERS: dialect.codeowners('auth', '@alice'),
      });
      await expectVerdict(world, change, 'wait', 'approval-missing');
      await change.review('bob', 'approve');
      await expectVerdict(world, change, 'allow');
    });

    test('a team that does not exist is unknown', async () => {
      const world = await worldWith(forge, [{ id: 'team', approvals: { from: '@acme/nobody' } }]);
      await expectVerdict(world, await readyChange(world), 'hold', 'evidence-unobserved');
    });

    test('an approval survives an update from the base, but not a change of content', async () => {
      const world = await worldWith(forge, [{ id: 'approved', approvals: { carry: true } }]);
      const change = await readyChange(world);
      for (const method of ['merge', 'rebase']) {
        await world.commit({ [`${method}.txt`]: 'moved on\n' });
        await dialect.update(world, change, method);
        await expectVerdict(world, change, 'allow');
      }
      await change.push({ 'src/app.ts': 'export const app = 2;\n' });
      await expectVerdict(world, change, 'wait', 'approval-stale');
    });

    test('a waiver needs the right hand, and lapses on a push', async () => {
      const world = await worldWith(forge, [CI]);
      const first = await world.open({ 'a.txt': 'a\n' });
      await first.label('hotfix');
      const waiver = {
        id: 'hotfix',
        label: 'hotfix',
        rules: 'approved',
        by: world.login('bob'),
        for: '1d',
        ...(await dialect.labelBinding(world)),
      };
      await world.commit({ '.headlock.yml': JSON.stringify({ version: 1, rules: [APPROVED], waivers: [waiver] }) });
      const change = await world.open({ 'b.txt': 'b\n' });
      await change.check('test', 'success');
      await change.label('hotfix', 'coder');
      await expectVerdict(world, change, 'wait', 'approval-missing');
      await change.unlabel('hotfix', 'bob');
      await dialect.nextSecond();
      await change.label('hotfix', 'bob');
      await expectVerdict(world, change, 'allow');
      await change.push({ 'c.txt': 'c\n' });
      await expectVerdict(world, change, 'wait', 'approval-missing');
    });

    test('protections are read, and what only an administrator sees is unknown to others', async () => {
      const world = await worldWith(forge, [{ id: 'base', protections: {} }]);
      const change = await readyChange(world);
      await expectVerdict(world, change, 'hold', 'base-unprotected', 'bypass-allowed', 'gate-not-required');
      await world.protect('main', { requiredChecks: ['headlock'] });
      await expectVerdict(world, change, 'hold', 'protection-hidden');
      const asOwner = { env: dialect.ownerEnv(world) };
      await expectVerdict(asOwner, change, 'hold', 'bypass-allowed');
      await dialect.forbidBypass(world);
      await expectVerdict(asOwner, change, 'allow');
    });
  });
}
