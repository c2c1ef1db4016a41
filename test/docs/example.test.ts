import { execa } from 'execa';
import { expect, test } from 'vitest';
import { cleanEnvironment, ROOT } from '../support/cli.ts';

test("the README's first command judges three saved pull requests, with no token", async () => {
  const { stdout } = await execa('npm', ['run', 'example'], { cwd: ROOT, env: cleanEnvironment(), extendEnv: false });
  expect(stdout.match(/^(ALLOW|WAIT|HOLD)/gm)).toEqual(['ALLOW', 'WAIT', 'HOLD']);
  expect(stdout).toMatch(/\[review-stale\][^]*\[check-failed\]/);
});
