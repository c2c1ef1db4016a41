import { expect, onTestFinished, test } from 'vitest';
import { audit } from '../../src/audit/index.ts';
import { readyChange } from '../support/judging.ts';
import { GRANT, gist, grantingWorld, writerIn } from '../support/merging.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

test('a project that moves to another group keeps its cap, and counts each merge once', async () => {
  const gitlab = await startGitLab();
  onTestFinished(() => gitlab.stop());
  const world = await grantingWorld(gitlab, { grants: [{ ...GRANT, 'max-per-hour': 1 }] });
  const { env, merge } = writerIn(world);
  expect(gist(await merge(await readyChange(world, { 'a.ts': '1\n' })))).toBe('merged merged');
  await audit([world.repoUrl], { env });
  const second = await readyChange(world, { 'b.ts': '1\n' });

  const { project } = world;
  const path = 'elsewhere/moved';
  project.site.projects.delete(project.path.toLowerCase());
  project.site.projects.set(path, Object.assign(project, { path, url: project.url.replace(project.path, path) }));

  expect(gist(await merge({ url: second.url.replace(world.repoUrl, project.url) }))).toBe('none grant-cap');
  await audit([project.url], { env });
  expect((await audit([], { env, all: true })).merges).toHaveLength(1);
});
