// Upstream's own schemas, from a copy of gemaraproj/gemara beside the project or at GEMARA_SOURCE.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { lintFile } from '../../src/gate/policy/lint.ts';
import { baselineClone, DATA, EXAMPLE, filesIn, logsOn, POLICIES, read, UPSTREAM } from '../gemara/scenes.ts';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';
import { startGitHub } from '../worlds/github/index.ts';

const TYPE = /type"?: "?(ControlCatalog|Policy|EvaluationLog|EnforcementLog|AuditLog)\b/;
const vet = (path) =>
  execa('cue', ['vet', '-c', '-d', `#${TYPE.exec(read(path))[1]}`, '.', path], { cwd: UPSTREAM, reject: false });

async function expectVetted(paths, count) {
  expect(paths.length).toBeGreaterThanOrEqual(count);
  for (const path of paths) expect(await vet(path), path).toMatchObject({ exitCode: 0, stderr: '' });
}

describe.skipIf(!existsSync(UPSTREAM))('cue vet', () => {
  test("and policy lint agree on upstream's test files", async () => {
    const paths = filesIn(join(UPSTREAM, 'test/test-data')).filter((path) => TYPE.test(read(path)));
    expect(paths.length).toBeGreaterThanOrEqual(19);
    for (const path of paths) expect((await lintFile(path)).valid, path).toBe(!(await vet(path)).failed);
  });

  test('accepts the logs of check and merge', async () => {
    const forge = await startGitHub();
    const logs = Object.values(await logsOn(forge).finally(() => forge.stop()));
    const paths = logs.flatMap(({ check, merge }) => [check, merge].map(({ stdout }) => scratchFile('l.yaml', stdout)));
    await expectVetted(paths, 16);
  });

  test('accepts the example, and what export and import write', async () => {
    const policies = [...POLICIES, join(EXAMPLE, '../floor.yml')];
    const upstream = ['import', join(DATA, 'osps'), '--release', 'unreleased', '--commit', 'b'.repeat(40)];
    const calls = [...policies.map((path) => ['export', path]), ['import', baselineClone().root]];
    const paths = filesIn(EXAMPLE);
    for (const call of existsSync(DATA) ? [...calls, upstream] : calls) {
      const out = scratchFolder();
      expect((await headlock(['policy', ...call, '--out', out])).exitCode).toBe(0);
      paths.push(...filesIn(out));
    }
    await expectVetted(paths, 16);
  });
});
