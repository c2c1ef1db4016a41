import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { readOutput } from '../../src/core/verification/outputs.ts';
import { parseVerifyPolicy } from '../../src/core/verification/policy.ts';
import { parsePolicy } from '../../src/index.ts';
import { MEMORY } from '../memory/run.ts';
import { folderOf } from '../sandbox/folders.ts';
import { COMMAND, cleanEnvironment, ROOT, scratchFolder } from '../support/cli.ts';

const blocksOf = (page, language) =>
  [...readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]);

test.each([
  ['verify.md', 'result.dsse.json'],
  ['memory.md', 'Passed under strict-team'],
])('the commands of %s run', async (page, expected) => {
  const [bin, cwd] = [scratchFolder(), scratchFolder()];
  symlinkSync(COMMAND, join(bin, 'headlock'));
  symlinkSync(MEMORY, join(bin, 'headlock-memory'));
  symlinkSync(join(ROOT, 'examples'), join(cwd, 'examples'));
  const HOME = folderOf({ '.gitconfig': '[user]\nname = test\nemail = test@example.invalid\n' });
  const env = cleanEnvironment({ HOME, PATH: `${bin}:${process.env.PATH}` });
  const { stdout } = await execa('sh', ['-ec', blocksOf(page, 'sh').join('\n')], { cwd, env, extendEnv: false });
  expect(stdout).toContain(expected);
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
