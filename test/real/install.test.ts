// The committed tree, installed outside the checkout as a stranger would, on the oldest and the newest Node.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cleanEnvironment, ROOT, scratchFolder } from '../support/cli.ts';
import { APPROVED, CI, readyChange, worldWith } from '../support/judging.ts';
import { startGitea } from '../worlds/gitea/index.ts';

const GIT_URL = `git+file://${ROOT}`;
const NODES = { 'this Node': process.execPath, 'Node 24': process.env.HEADLOCK_NODE_24 };

let forge;
beforeAll(async () => {
  forge = await startGitea();
});
afterAll(() => forge?.stop());

async function tarball(cwd) {
  const { stdout } = await execa('npm', ['pack', '--silent', GIT_URL], { cwd });
  return join(cwd, stdout.split('\n').at(-1));
}

describe.for([
  { from: 'a tarball', source: tarball },
  { from: 'a git URL', source: () => GIT_URL },
])('installed from $from', ({ source }) => {
  const cwd = scratchFolder();
  const installed = (path) => join(cwd, 'node_modules', path);
  beforeAll(async () => {
    writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
    await execa('npm', ['install', '--no-audit', '--no-fund', await source(cwd)], { cwd });
  });

  test.for(Object.keys(NODES))('it judges and merges a pull request on the real Gitea, on %s', async (name) => {
    const grants = [{ id: 'all', until: '2099-01-01' }];
    const world = await worldWith(forge, [CI, APPROVED], { mode: 'enforce', grants });
    const change = await readyChange(world);
    const options = { cwd, env: cleanEnvironment(world.writerEnv), extendEnv: false };
    const headlock = async (...args) =>
      (await execa(NODES[name], [installed('.bin/headlock'), ...args], options)).stdout;
    expect(await headlock('check', change.url)).toMatch(/^ALLOW/);
    await headlock('merge', change.url);
    expect(await change.state()).toBe('merged');
    expect(await headlock('calibrate', installed('headlock/examples/policies/freeze.cases.yml'))).toMatch(
      /^CALIBRATED/m,
    );
  });

  test("the docs' program compiles as plain strict TypeScript, and runs", async () => {
    const [, program] = /```ts\n([^]*?)```/.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'));
    const misuse = '// @ts-expect-error An unobserved part has no value.\nvoid evidence.files.value;\n';
    writeFileSync(join(cwd, 'main.ts'), program + misuse);
    copyFileSync(installed('headlock/examples/evidence/clean.json'), join(cwd, 'evidence.json'));
    const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022'];
    await execa(join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'main.ts'], { cwd });
    expect((await execa(process.execPath, ['main.js'], { cwd })).stdout).toMatch(/^allow .*\nwait$/);
  });
});
