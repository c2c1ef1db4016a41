import { describeIdentityContract } from '../contract/identity.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { secondAfter } from '../worlds/gitea/wait.ts';

describeIdentityContract('Gitea', startGitea, {
  nextSecond: () => secondAfter(Date.now()),
  rename: async (_forge, world) =>
    (await world.api('owner', 'PATCH', '', { name: `${world.repoUrl.split('/').at(-1)}-renamed` })).html_url,
  takeName: (forge, name) => forge.world({ name }),
  mergeAs: (world, { number }, by) =>
    world.api(by, 'POST', `/pulls/${number}/merge`, { Do: 'merge' }).then(
      () => true,
      (error) => (/required status checks/.test(error.message) ? false : Promise.reject(error)),
    ),
});
