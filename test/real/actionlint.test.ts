import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ROOT, scratchFolder } from '../support/cli.ts';

const EXAMPLES = join(ROOT, 'examples/actions');

/** actionlint checks inputs only against an action that is in the repository. */
function lint(edit = (text) => text) {
  const cwd = scratchFolder();
  for (const folder of ['.git', '.github/workflows']) mkdirSync(join(cwd, folder), { recursive: true });
  cpSync(join(ROOT, 'action.yml'), join(cwd, 'action.yml'));
  for (const name of readdirSync(EXAMPLES))
    writeFileSync(join(cwd, '.github/workflows', name), edit(readFileSync(join(EXAMPLES, name), 'utf8')));
  return execa('actionlint', ['-oneline'], { cwd, reject: false });
}
const local = (text) => text.replace('OWNER/headlock@COMMIT', './');

test('actionlint accepts the example workflows, and their inputs against action.yml', async () => {
  for (const { stdout, exitCode } of [await lint(), await lint(local)]) expect([stdout, exitCode]).toEqual(['', 0]);
  expect((await lint((text) => local(text).replace('advisory:', 'advisery:'))).stdout).toContain('advisery');
});
