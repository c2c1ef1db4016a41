import { existsSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { folderOf, stateOf } from '../sandbox/folders.ts';
import { verify } from '../verify/run.ts';
import { MEMORY, memory, note } from './run.ts';

const NOTES = { 'a.md': note('id: a\nfacts: { port: 1 }'), 'b.md': '[[a]]' };
const JSON_STEP = { args: ['{snapshot}', '--json'], output: 'json' };

test.each(['commonjs', 'module'])('a lone copy runs, SQLite included, in a %s package', async (type) => {
  const cwd = folderOf({ 'package.json': JSON.stringify({ type }), 'lone.js': readFileSync(MEMORY) });
  const root = folderOf(NOTES);
  await execa(process.execPath, ['lone.js', 'index', root], { cwd });
  const rows = new Database(join(root, '.memory/index.sqlite')).prepare('SELECT * FROM facts').all();
  expect(rows).toEqual([{ path: 'a.md', name: 'port', value: '1' }]);
});

test('the owner sees the note and line, as text that cannot steer a terminal', async () => {
  const { exitCode, findings, stdout } = await memory(folderOf({ 'a.md': '\n[[gone\x1b]]' }));
  expect([exitCode, findings]).toEqual([1, ['a.md:2: broken-link']]);
  expect(stdout).toContain('"gone\\u001b"');
  expect((await memory('check', 'no-such-folder')).exitCode).toBe(2);
});

test.each([
  ['a.md', 3000, 'a.md is over the limit of 2048 MB'],
  ['.memory/index.sqlite', 300, 'index.sqlite is over the limit of 256 MB'],
  ['.memory/receipts.jsonl', 300, 'receipts.jsonl is over the limit of 256 MB'],
])('a huge %s is refused by its size', async (path, megabytes, message) => {
  const root = folderOf({ ...NOTES, [path]: '' });
  truncateSync(join(root, path), megabytes * 2 ** 20);
  expect(await memory(root)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

test('a source that is larger than any note is hashed in full', async () => {
  const content = 'abc'.repeat(2_000_000);
  const root = folderOf({
    'a.md': note(`sources: [{ path: big.txt, sha256: "${sha256(content)}" }]`),
    'big.txt': content,
  });
  expect((await memory(root)).exitCode).toBe(0);
  folderOf({ 'big.txt': `${content}d` }, root);
  expect((await memory(root)).findings).toEqual(['a.md:2: source-changed']);
});

test('a wrong index is reported, not repaired', async () => {
  const root = folderOf(NOTES);
  await memory('index', root);
  expect((await memory(root)).exitCode).toBe(0);
  folderOf({ 'a.md': note('id: a\nfacts: { port: 2 }'), 'c.md': '' }, root);
  const before = stateOf(root);
  expect((await memory(root)).findings).toEqual(['a.md:1: index-drift', 'c.md:1: index-drift']);
  expect(stateOf(root)).toEqual(before);
  folderOf({ '.memory/index.sqlite': 'not a database' }, root);
  expect((await memory(root)).findings).toEqual(['.memory/index.sqlite:1: index-drift']);
});

test("drift that is only in an open index's log is seen in the copy, as one aggregate", async () => {
  const head = folderOf(NOTES);
  await memory('index', head);
  const database = new Database(join(head, '.memory/index.sqlite'));
  database.exec("PRAGMA journal_mode=WAL; UPDATE notes SET sha256 = 'wrong'");
  const before = stateOf(head);
  expect((await memory(head)).stdout).toMatch(/Source and drift +partial/);
  const { result } = await verify({ head, verifier: MEMORY, policy: { steps: [JSON_STEP] } });
  expect(result.comparison.new).toMatchObject({ count: 1, findings: [{ code: 'index-drift' }] });
  expect(stateOf(head)).toEqual(before);
  database.close();
});

test('a missing index is built only in a disposable copy', async () => {
  const root = folderOf(NOTES);
  expect((await verify({ head: root, verifier: MEMORY })).exitCode).toBe(0);
  await memory(root);
  expect(existsSync(join(root, '.memory'))).toBe(false);
  await execa(process.execPath, [MEMORY, root], { env: { HEADLOCK_SNAPSHOT: root } });
  expect(existsSync(join(root, '.memory/index.sqlite'))).toBe(true);
});

test('more findings than are itemised become one aggregate', async () => {
  const linking = (count) => folderOf({ 'a.md': Array.from({ length: count }, (_, n) => `[[n${n}]]`).join('\n\n') });
  const sides = { base: linking(10_001), head: linking(10_002) };
  const { result } = await verify({ ...sides, verifier: MEMORY, policy: { steps: [JSON_STEP] } });
  expect(Object.values(result.comparison).map(({ count }) => count)).toEqual([0, 1, 0, 0]);
});
