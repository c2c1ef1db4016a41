import { afterAll, beforeAll, expect, test } from 'vitest';
import { expectVerdict, messagesOf, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

test('those who may bypass a ruleset are named in words', async () => {
  const world = await worldWith(forge, [{ id: 'guarded', protections: { require: ['no-bypass'] } }]);
  const change = await readyChange(world);
  const custom = { actor_type: 'RepositoryRole', actor_id: 77, bypass_mode: 'always' };
  world.ruleset({ noDeletion: true, bypass: ['admins', custom] });
  const asOwner = { env: { ...world.env, GH_ENTERPRISE_TOKEN: world.token('owner') } };
  expect(messagesOf(await expectVerdict(asOwner, change, 'hold', 'bypass-allowed'))).toMatch(
    /lets administrators \(ruleset .*\) and the custom role with id 77 /,
  );
});
