import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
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

test("Biome's SARIF log is compared finding by finding", async () => {
  const biome = createRequire(import.meta.url).resolve(`@biomejs/cli-${process.platform}-${process.arch}/biome`);
  const steps = [{ args: ['lint', '--reporter=sarif', '{snapshot}'], output: 'sarif' }];
  const base = folderOf({ 'hidden-moved.js': 'debugger;\n', 'hidden-fixed.js': 'debugger;\n' });
  const head = folderOf({ 'hidden-moved.js': '\n\ndebugger;\n', 'hidden-new.js': 'debugger;\n' });
  const ran = await verify({ base, head, verifier: biome, policy: { steps, codes: ['lint/suspicious/noDebugger'] } });
  const one = { count: 1, findings: [{ code: 'lint/suspicious/noDebugger' }] };
  expect(ran.result.comparison).toMatchObject({ new: one, changed: { count: 0 }, resolved: one, unchanged: one });
  expect(ran.everything).not.toContain('hidden');
});
