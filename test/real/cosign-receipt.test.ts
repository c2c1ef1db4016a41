import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { COMMAND, cleanEnvironment, headlock, ROOT, scratchFolder } from '../support/cli.ts';
import { readyChange } from '../support/judging.ts';
import { grantingWorld, KEYS, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';

test("cosign accepts a merge's receipt, by the commands of merging.md and with no network", async () => {
  const [forge, cwd] = [await startGitHub(), scratchFolder()];
  const world = await grantingWorld(forge);
  await headlock(['merge', (await readyChange(world)).url, '--receipt', 'receipt.json'], {
    env: writerIn(world).env,
    cwd,
  });
  await forge.stop();
  writeFileSync(join(cwd, 'signing.key.pub'), KEYS.publicPem);
  symlinkSync(COMMAND, join(cwd, 'headlock'));
  const [, script] = /^```bash\n(.*?)^```/ms.exec(readFileSync(join(ROOT, 'docs/merging.md'), 'utf8'));
  const env = cleanEnvironment({ PATH: `${cwd}:${process.env.PATH}` });
  const { stderr } = await execa('unshare', ['--map-root-user', '--net', 'sh', '-ec', script], {
    cwd,
    env,
    extendEnv: false,
  });
  expect(stderr).toContain('Verified OK');
});
