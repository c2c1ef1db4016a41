import { describeCheckContract } from '../contract/check.ts';
import { describeDayOneContract } from '../contract/day-one.ts';
import { startGitHub } from '../worlds/github/index.ts';

describeCheckContract('GitHub', startGitHub);

describeDayOneContract('GitHub', startGitHub, {
  team: (_forge, world, name, members) => world.team(name, members),
  codeowners: (folder, owner) => `/${folder}/ ${owner}\n`,
  update: (_world, change, method) => (method === 'rebase' ? change.rebase() : change.updateBranch()),
  labelBinding: () => ({}),
  nextSecond: () => {},
  ownerEnv: (world) => ({ ...world.env, GH_ENTERPRISE_TOKEN: world.token('owner') }),
  forbidBypass: (world) => world.protect('main', { requiredChecks: ['headlock'], enforceAdmins: true }),
});
