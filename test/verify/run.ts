import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../src/core/digest.ts';
import { folderOf } from '../sandbox/folders.ts';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';

export const MINIMAL = { version: 1, profile: 'basic', steps: [{ args: ['{snapshot}'], output: 'exit-code' }] };

export const script = (body) => scratchFile('check.sh', `#!/bin/sh\n${body}\n`);
export const pinOf = (path) => sha256(readFileSync(path));

/** The arguments of a correct call. `policy` is added to the minimal one, and the rest are options by name. */
export function callOf({ policy = {}, verifier = script('true'), ...options } = {}) {
  const policyFile = scratchFile('verify.yml', JSON.stringify({ ...MINIMAL, ...policy }));
  const all = {
    base: options.base ?? folderOf({ 'a.md': 'one' }),
    head: options.head ?? folderOf({ 'a.md': 'two' }),
    policy: policyFile,
    'policy-sha256': pinOf(policyFile),
    verifier,
    'verifier-sha256': pinOf(verifier),
    out: join(scratchFolder(), 'out'),
    ...options,
  };
  const given = Object.entries(all).filter(([, value]) => value !== undefined);
  return { out: all.out, args: ['verify', ...given.flatMap(([name, value]) => [`--${name}`, value].flat())] };
}

export async function verify(options = {}, settings = {}) {
  const { out, args } = callOf(options);
  const ran = await headlock(args, settings);
  const read = (name) => (existsSync(join(out, name)) ? readFileSync(join(out, name), 'utf8') : null);
  const result = JSON.parse(read('result.json'));
  const statuses = Object.fromEntries(Object.entries(result?.dimensions ?? {}).map(([id, { status }]) => [id, status]));
  const everything = [ran.stdout, ran.stderr, read('result.json'), read('comment.md')].join('\n');
  return { ...ran, read, result, statuses, everything, codes: result?.reasons.map(({ code }) => code) };
}
