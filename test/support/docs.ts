import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { COMMAND, cleanEnvironment, ROOT, scratchFolder } from './cli.ts';

/** The code blocks of one language on a page of docs/. */
export const blocksOf = (page, language) =>
  [...readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]);

/** Runs shell blocks with `headlock` on the path, and gives their output. The first failure throws. */
export async function runBlocks(blocks, { cwd = scratchFolder(), env = {} } = {}) {
  const bin = scratchFolder();
  symlinkSync(COMMAND, join(bin, 'headlock'));
  symlinkSync(join(ROOT, 'dist/headlock-memory.js'), join(bin, 'headlock-memory'));
  const options = { cwd, env: cleanEnvironment({ ...env, PATH: `${bin}:${process.env.PATH}` }), extendEnv: false };
  return (await execa('sh', ['-ec', blocks.join('\n')], options)).stdout;
}
