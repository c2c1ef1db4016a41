import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyPatch } from '../../src/features/evaluator/calibrate/patch.ts';
import { checkoutRevision } from '../../src/system/git.ts';
import { withWorkspace } from '../../src/system/workspace.ts';
import { commit, folderOf, git, stateOf } from '../sandbox/folders.ts';
import { BUG, calibrateFile, FIX, patchOf, taskOf, withCode } from './task.ts';

const creating = (path, line = 'x', mode = '100644') =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;
const changing = (from) => `--- a/lib/merged.cjs\n+++ b/lib/merged.cjs\n@@ -1 +1 @@\n-${from}+${FIX}`;

test('a patch that is refused says why, and is no caught decoy', async () => {
  const outside = folderOf({});
  const refused = {
    invented: [changing('a line that the source never had\n'), 'patch-does-not-apply'],
    cut: [changing(BUG).slice(0, 50), 'patch-does-not-apply'],
    crlf: [changing(BUG).replaceAll('\n', '\r\n'), 'patch-does-not-apply'],
    prose: ['Here is the patch that you asked for.\n', 'patch-does-not-apply'],
    empty: ['', 'patch-empty'],
    idle: [changing(BUG).replace(FIX, BUG), 'patch-empty'],
    utf16: [Buffer.from(`\uFEFF${changing(BUG)}`, 'utf16le'), 'patch-not-text'],
    binary: [{ 'a.bin': Buffer.alloc(9) }, 'patch-not-text'],
    large: [creating('a', 'x'.repeat(2000)), 'patch-too-large'],
    parent: [creating('../escaped'), 'patch-leaves-checkout'],
    hook: [creating('.git/hooks/post-checkout'), 'patch-leaves-checkout'],
    absolute: [`--- /dev/null\n+++ ${outside}/escaped\n@@ -0,0 +1 @@\n+x\n`, 'patch-leaves-checkout'],
    link: [creating('out', outside, '120000'), 'patch-leaves-checkout'],
    hidden: [changing(BUG) + creating('json.py', 'x', '040000'), 'patch-leaves-checkout'],
    through: [creating('out', outside, '120000') + creating('out/escaped'), 'patch-leaves-checkout'],
    submodule: [creating('sub', `Subproject commit ${'a'.repeat(40)}`, '160000'), 'patch-leaves-checkout'],
  };
  const each = (index) => Object.fromEntries(Object.entries(refused).map(([id, pair]) => [id, pair[index]]));
  const report = await calibrateFile(taskOf(each(0), { backend: { max_candidate_bytes: 2000 } }).file);
  const [fix, ...others] = report.candidates;
  expect([report.calibrated, fix.problem]).toEqual([false, null]);
  expect(Object.fromEntries(others.map(({ id, problem }) => [id, problem?.code]))).toEqual(each(1));
  expect(others).toMatchObject(
    others.map(() => ({ static: 'reject', behaviour: 'reject', unanswered: ['behaviour'] })),
  );
  expect(others.find(({ id }) => id === 'crlf').problem.next).toContain('CRLF');
  expect(existsSync(join(outside, 'escaped'))).toBe(false);
});

test('a mangled patch is refused, or changes exactly the plain files reported, and nothing outside', async () => {
  const [repository, outside] = [folderOf({}), folderOf({ kept: 'x\n' })];
  symlinkSync(outside, join(repository, 'out'));
  const revision = { repository, commit: commit(repository, { ...withCode(BUG), 'a b/é.txt': 'one\ntwo\n' }) };
  const seeds = [
    patchOf(repository, withCode(FIX)),
    patchOf(repository, { 'a b/é.txt': null, 'moved.txt': 'one\ntwo\n', 'lib/new.cjs': 'x\n' }),
    changing(BUG),
    creating('lib/link', outside),
  ];
  const swaps = [
    ...['../', 'out/', '.git/', '.GIT/', 'lib/../../', `${outside}/`, '"', '\\', ''].map((to) => ['lib/', to]),
    ...['120000', '160000', '100755', '040000', '0'].map((to) => ['100644', to]),
    ['moved.txt', '../moved.txt'],
    ['rename', 'copy'],
    ['@@ -1', '@@ -99999999999'],
    ['\n', '\r\n'],
  ];
  const mangle = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.constantFrom(...swaps).map(
        ([from, to]) =>
          (text) =>
            text.replaceAll(from, to),
      ),
    },
    fc.tuple(fc.nat(400), fc.nat(20), fc.string({ maxLength: 4 })).map(
      ([at, cut, put]) =>
        (text) =>
          text.slice(0, at) + put + text.slice(at + cut),
    ),
    fc.constantFrom(...seeds).map((more) => (text) => text + more),
  );
  const untouched = stateOf(outside);
  const seen = new Set();
  await withWorkspace({}, async (workspace) => {
    const { root } = await checkoutRevision(workspace, revision);
    const around = () => [
      stateOf(workspace.root).filter(([path]) => !join(workspace.root, path).startsWith(root)),
      readFileSync(join(root, '.git/config'), 'utf8'),
    ];
    const before = around();
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...seeds), fc.array(mangle, { maxLength: 3 }), async (seed, edits) => {
        const answer = await applyPatch(workspace, root, Buffer.from(edits.reduce((text, edit) => edit(text), seed)));
        seen.add(answer.code ?? 'applied');
        expect([around(), stateOf(outside)]).toEqual([before, untouched]);
        const status = git(root, 'status', '--porcelain', '-z', '--no-renames').split('\0').filter(Boolean);
        const changed = status.map((line) => line.slice(3));
        expect(Array.isArray(answer) ? answer : changed).toEqual(changed);
        if (changed.length === 0) return;
        git(root, 'reset', '--hard', '--quiet');
        git(root, 'clean', '-ffdq');
      }),
      { seed: 8, numRuns: Number(process.env.FUZZ_RUNS ?? 150) },
    );
  });
  expect([...seen]).toEqual(expect.arrayContaining(['applied', 'patch-does-not-apply', 'patch-leaves-checkout']));
});
