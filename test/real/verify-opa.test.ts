import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { folderOf } from '../sandbox/folders.ts';
import { verify } from '../verify/run.ts';

const opa = execFileSync('sh', ['-c', 'command -v opa'], { encoding: 'utf8' }).trim();

// The rule is an argument, so the policy's pin covers it.
const rule = 'some name; data.services[name].replicas < 2';
const policy = { steps: [{ args: ['eval', '--fail-defined', '--data', '{snapshot}', rule], output: 'exit-code' }] };
const services = (replicas) => folderOf({ 'services/data.yaml': `hidden-service: { replicas: ${replicas} }\n` });

test.each([
  [2, 3, 0, 'new', 0],
  [2, 1, 1, 'new', 1],
  [1, 2, 0, 'resolved', 1],
])('opa judges a change from %i replicas to %i', async (before, after, code, kind, count) => {
  const ran = await verify({ base: services(before), head: services(after), verifier: opa, policy });
  expect([ran.exitCode, ran.result.comparison[kind].count]).toEqual([code, count]);
  expect(ran.everything).not.toContain('hidden');
});
