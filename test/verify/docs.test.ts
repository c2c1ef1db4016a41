import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOutput } from '../../src/features/verify/core/verification/outputs.ts';
import { parseVerifyPolicy } from '../../src/features/verify/core/verification/policy.ts';
import { parsePolicy } from '../../src/index.ts';
import { folderOf } from '../sandbox/folders.ts';
import { ROOT, scratchFolder } from '../support/cli.ts';
import { blocksOf, runBlocks } from '../support/docs.ts';

test.each([
  ['verify.md', 'result.dsse.json'],
  ['memory.md', 'Passed under strict-team'],
])('the commands of %s run', async (page, expected) => {
  const cwd = scratchFolder();
  symlinkSync(join(ROOT, 'examples'), join(cwd, 'examples'));
  const HOME = folderOf({ '.gitconfig': '[user]\nname = test\nemail = test@example.invalid\n' });
  expect(await runBlocks(blocksOf(page, 'sh'), { cwd, env: { HOME } })).toContain(expected);
});

test('the policy and the JSON form that are shown can be read', () => {
  const policy = parseVerifyPolicy(blocksOf('verify.md', 'yaml')[0], 'verify.md');
  const printed = { exitCode: 1, stdout: blocksOf('verify.md', 'json')[0], stderr: '' };
  expect(readOutput({ ...policy.steps[0], output: 'json' }, printed).findings).toHaveLength(1);
});

test("the gate's policy that is shown is valid", async () => {
  const { needs } = await parsePolicy(blocksOf('verify.md', 'yaml').find((block) => block.includes('verified:')));
  expect(needs.parts).toContain('verifications');
});
