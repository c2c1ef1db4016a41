import { describeSetupContract } from '../contract/setup.ts';
import { startGitea } from '../worlds/gitea/index.ts';

const amend = (world, settings) => world.api('owner', 'PATCH', '/branch_protections/main', settings);

describeSetupContract('Gitea', startGitea, {
  ciApp: 'ci',
  async harden(world) {
    await world.protect('main', { requiredChecks: ['headlock/main'] });
    await amend(world, {
      enable_push: false,
      block_admin_merge_override: true,
      enable_merge_whitelist: true,
      merge_whitelist_usernames: ['writer', 'bob'],
    });
    await world.api('owner', 'PUT', '/collaborators/bob', { permission: 'admin' });
    return { ...world.env, GITEA_TOKEN: world.tokens.owner };
  },
  loosen: (world) => amend(world, { enable_push: true }),
  mergerEnv: (world) => ({ ...world.env, GITEA_TOKEN: world.tokens.bob }),
  requireApprovals: (world, count) => amend(world, { required_approvals: count }),
});
