import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ROOT, scratchFolder } from '../support/cli.ts';

const EXAMPLES = join(ROOT, 'examples/actions');

/** actionlint checks inputs only against an action that is in the repository. */
function workflowsIn(edit = (text) => text) {
  const cwd = scratchFolder();
  for (const folder of ['.git', '.github/workflows']) mkdirSync(join(cwd, folder), { recursive: true });
  cpSync(join(ROOT, 'action.yml'), join(cwd, 'action.yml'));
  cpSync(join(ROOT, 'action'), join(cwd, 'action'), { recursive: true });
  for (const name of readdirSync(EXAMPLES))
    writeFileSync(join(cwd, '.github/workflows', name), edit(readFileSync(join(EXAMPLES, name), 'utf8')));
  return cwd;
}
const lint = (edit) => execa('actionlint', ['-oneline'], { cwd: workflowsIn(edit), reject: false });
const local = (text) => text.replace('OWNER/headlock@COMMIT', './');

test('actionlint accepts the example workflows, and their inputs against action.yml', async () => {
  for (const { stdout, exitCode } of [await lint(), await lint(local)]) expect([stdout, exitCode]).toEqual(['', 0]);
  expect((await lint((text) => local(text).replace('advisory:', 'advisery:'))).stdout).toContain('advisery');
});

test('zizmor finds nothing in the example workflows, once the commit is filled in', async () => {
  const audit = (commit) => {
    const cwd = workflowsIn((text) => text.replace('COMMIT', commit));
    return execa('zizmor', ['--offline', '--strict-collection', '.github/workflows'], { cwd, reject: false });
  };
  const { stdout, exitCode } = await audit('1'.repeat(40));
  expect(exitCode, stdout).toBe(0);
  expect((await audit('main')).stdout).toContain('unpinned-uses');
});
