import { setTimeout as sleep } from 'node:timers/promises';
import { vi } from 'vitest';
import { describeDayOneContract } from '../contract/day-one.ts';
import { describeFaultContract } from '../contract/faults.ts';
import { startGitea } from '../worlds/gitea/index.ts';

describeFaultContract('Gitea', startGitea);

describeDayOneContract('Gitea', startGitea, {
  async team(forge, _world, name, members) {
    const { id } = await forge.api('owner', 'POST', '/orgs/acme/teams', {
      name,
      permission: 'read',
      units: ['repo.code'],
    });
    // Only a team's members and the organisation's owners can list it.
    for (const member of [...members, 'reader']) await forge.api('owner', 'PUT', `/teams/${id}/members/${member}`);
    return `@acme/${name}`;
  },
  codeowners: (folder, owner) => `${folder}/.* ${owner}\n`,
  async update(world, change, style) {
    await world.api('coder', 'POST', `/pulls/${change.number}/update?style=${style}`);
    change.head = await world.clone.obtain(world.remote, await world.tip(change.branch));
    const listed = async () => (await world.api('coder', 'GET', `/pulls/${change.number}/files`))[0].contents_url;
    await vi.waitUntil(async () => (await listed()).includes(change.head), { timeout: 20_000 });
    await sleep(1100);
  },
  labelBinding: async (world) => ({ 'label-id': (await world.api('owner', 'GET', '/labels'))[0].id }),
  nextSecond: () => sleep(1100),
  ownerEnv: (world) => ({ ...world.env, GITEA_TOKEN: world.tokens.owner }),
  forbidBypass: (world) =>
    world.api('owner', 'PATCH', '/branch_protections/main', { enable_push: false, block_admin_merge_override: true }),
});
