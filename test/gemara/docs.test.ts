import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { lintText } from '../../src/gate/policy/lint.ts';
import { folderOf, git } from '../sandbox/folders.ts';
import { ROOT } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';
import { readyChange } from '../support/judging.ts';
import { ENFORCING, newRecords } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { baselineClone, EXAMPLE, read } from './scenes.ts';

test('the page on shared policy leads from two floors to a merge', async ({ onTestFinished }) => {
  const [floor, extending, answers] = blocksOf('shared-policy.md', 'yaml');
  const [pin, pinGemara, ...rest] = blocksOf('shared-policy.md', 'sh');
  expect((await lintText(extending, '.headlock.yml')).problems).toEqual([]);

  const forge = await startGitHub();
  onTestFinished(() => forge.stop());
  const gemara = ['policy.yaml', 'catalog.yaml'].map((name) => [`gemara/${name}`, read(EXAMPLE, name)]);
  await (await forge.world({ name: 'policies' })).commit({ 'base.yml': floor, ...Object.fromEntries(gemara) });
  const world = await forge.world();
  const cwd = folderOf({});
  git(cwd, 'init');
  git(cwd, 'remote', 'add', 'origin', world.repoUrl);
  symlinkSync(join(ROOT, 'examples'), join(cwd, 'examples'));
  baselineClone(join(cwd, 'security-baseline'));
  const run = (blocks) => runBlocks(blocks, { cwd, env: { ...world.writerEnv, ...newRecords() } });

  expect(await run([pin, pinGemara])).toMatch(/"checks" is not bound.*gemara\/catalog.yaml.*TESTED-1/s);
  const policy = { ...parse(read(cwd, '.headlock.yml')), ...parse(answers), ...ENFORCING };
  policy.extends[0].with = parse(extending).extends[0].with;
  await world.commit({ '.headlock.yml': stringify(policy) });
  const change = await readyChange(world);
  await change.check('lint', 'success');

  await run(rest);
  expect([parse(read(cwd, 'enforcement.yaml')).disposition, await change.state()]).toEqual(['Clear', 'merged']);
});
