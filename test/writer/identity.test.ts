import { expect, test } from 'vitest';
import { repeatedRefusal } from '../../src/gate/merge/refusals.ts';
import { describeIdentityContract } from '../contract/identity.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { createRepo, worldOf } from '../worlds/github/world.ts';
import { renameRepo } from '../worlds/github-renames.ts';

let site;
const onGitHub = (nameAfter) => ({
  rename(_forge, { repo }) {
    site = repo.site;
    renameRepo(repo, nameAfter(repo));
    return repo.url;
  },
  takeName(_forge, name) {
    const world = worldOf(createRepo(site, name));
    world.clock.advance(60);
    return world;
  },
  async mergeAs(world, { number }, by) {
    const { origin, pathname } = new URL(world.repoUrl);
    const headers = {
      authorization: `Bearer ${world.token(by)}`,
      'user-agent': 'test',
      'content-type': 'application/json',
    };
    const { status } = await fetch(`${origin}/api/v3/repos${pathname}/pulls/${number}/merge`, {
      method: 'PUT',
      headers,
      body: '{}',
    });
    if (status !== 200 && status !== 405) throw new Error(`The merge was answered with ${status}.`);
    return status === 200;
  },
});
describeIdentityContract(
  'GitHub',
  startGitHub,
  onGitHub(({ owner, name }) => `${owner}/${name}-renamed`),
);
describeIdentityContract(
  'GitHub, by a transfer',
  startGitHub,
  onGitHub(({ name }) => `elsewhere/${name}`),
);

test.each([
  [59, 'merge-refused'],
  [61, undefined],
])('%i minutes after a refusal, with nothing changed, a sweep gives %s', async (minutes, code) => {
  const intent = { at: new Date(Date.now() - minutes * 60_000).toISOString() };
  const outcome = {
    code: 'merge-refused',
    message: 'No.',
    url: 'https://github.com/a/b/pull/1',
    refusal: { state: 's', next: 'Fix it.' },
  };
  expect((await repeatedRefusal({ intent, outcome }, async () => 's'))?.code).toBe(code);
});
