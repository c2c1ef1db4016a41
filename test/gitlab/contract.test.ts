import { describeCheckContract } from '../contract/check.ts';
import { describeDayOneContract } from '../contract/day-one.ts';
import { describeBasePoliciesContract } from '../contract/base-policies.ts';
import { describeTrackRecordContract } from '../contract/track-record.ts';
import { describeVerifiedContract } from '../contract/verified.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { ROLES } from '../worlds/gitlab/state.ts';

describeCheckContract('the GitLab stand-in', startGitLab);
describeBasePoliciesContract('the GitLab stand-in', startGitLab);
describeTrackRecordContract('the GitLab stand-in', startGitLab);
describeVerifiedContract('the GitLab stand-in', startGitLab);

/** As a release that shows protected branches to maintainers only. */
async function startOlderGitLab() {
  const forge = await startGitLab();
  async function world() {
    const made = await forge.world();
    made.configure({ protectionReaders: 'maintainer' });
    return made;
  }
  return { ...forge, world };
}

describeDayOneContract('the GitLab stand-in', startOlderGitLab, {
  team: (_forge, world, name, members) => world.team(name, members),
  codeowners: (folder, owner) => `/${folder}/ ${owner}\n`,
  update: (_world, change, method) => change.update(method),
  labelBinding: () => ({}),
  nextSecond: () => {},
  ownerEnv: (world) => ({ ...world.env, GITLAB_TOKEN: world.token('owner') }),
  forbidBypass: (world) => world.protect('main', { requiredChecks: ['headlock'], push: [ROLES.none] }),
});
