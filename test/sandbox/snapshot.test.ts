import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { checkoutRevision, resolveRevision, runGit } from '../../src/system/git.ts';
import { Budget, DEFAULT_LIMITS } from '../../src/system/limits.ts';
import { takeSnapshot } from '../../src/features/verify/sandbox/snapshot.ts';
import { readTree } from '../../src/features/verify/sandbox/tree.ts';
import { withWorkspace } from '../../src/system/workspace.ts';
import { commit, folderOf, git, stateOf } from './folders.ts';

const snapshotOf = (source, { limits = {}, path = '.', history = 1, look = () => null } = {}) =>
  withWorkspace(limits, async (workspace) => {
    const snapshot = await takeSnapshot(workspace, source, { path, history });
    return { ...snapshot, saw: look(snapshot.root) };
  });

async function expectRefusal(source, code, options) {
  const error = await snapshotOf(source, options).catch((thrown) => thrown);
  expect(error.code).toBe(code);
  expect(`${error.message} ${error.next}`).not.toContain('hidden');
}

afterEach(() => vi.unstubAllEnvs());

describe('a folder', () => {
  test('is copied byte for byte, across chunks', async () => {
    const large = Buffer.from(Array.from({ length: 2_500_000 }, (_, index) => index % 251));
    const folder = folderOf({ 'a/large': large, empty: '' });
    const { saw, ...snapshot } = await snapshotOf({ folder }, { look: (root) => readFileSync(join(root, 'a/large')) });
    expect(saw.equals(large)).toBe(true);
    expect(snapshot).toMatchObject({ files: 2, bytes: large.length, commit: null });
  });

  test('has a digest that follows names and bytes', async () => {
    const trees = [{ a: '1' }, { a: '1' }, { a: '2' }, { b: '1' }];
    const digests = await Promise.all(trees.map(async (tree) => (await snapshotOf({ folder: folderOf(tree) })).sha256));
    expect(digests[0]).toBe(digests[1]);
    expect(new Set(digests).size).toBe(3);
  });

  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  test.each([
    ['in a note', { 'hidden.md': `Deploy with:\n${pem}` }],
    ['in JSON', { 'hidden.json': JSON.stringify({ pem }) }],
    ['cut by a chunk', { hidden: 'x'.repeat(1024 * 1024 - 12) + pem }],
    ['as DER', { hidden: privateKey.export({ type: 'pkcs8', format: 'der' }) }],
    ['as a JWK', { hidden: JSON.stringify(privateKey.export({ format: 'jwk' })) }],
    ['by name', { 'hidden/id_ed25519': 'x' }],
  ])('is refused for a private key %s', (_how, files) => expectRefusal({ folder: folderOf(files) }, 'private-key'));

  test('may hold public keys, and talk of private ones', async () => {
    const files = { 'a.pem': publicKey.export({ type: 'spki', format: 'pem' }), 'b.md': '0 PRIVATE KEY files here' };
    expect((await snapshotOf({ folder: folderOf(files) })).files).toBe(2);
  });

  test('is refused for a link or a pipe', async () => {
    const [linked, piped] = [folderOf({ 'real/a': '' }), folderOf({})];
    symlinkSync('real', join(linked, 'hidden'));
    execFileSync('mkfifo', [join(piped, 'hidden')]);
    await expectRefusal({ folder: linked }, 'symlink');
    await expectRefusal({ folder: linked }, 'symlink', { path: 'hidden' });
    await expectRefusal({ folder: piped }, 'special-file');
  });

  test.each([
    ['over-files', { files: 1 }],
    ['over-bytes', { bytes: 5 }],
    ['over-depth', { depth: 1 }],
    ['over-time', { timeMs: 0 }],
  ])('is refused as %s, and so is its commit', async (code, limits) => {
    const folder = folderOf({ 'hidden/a': 'abc', 'hidden/b': 'abc' });
    await expectRefusal({ folder }, code, { limits });
    await expectRefusal({ repository: folder, commit: commit(folder) }, code, { limits });
  });

  test.each([
    ['is rewritten at the same size', { 'd/a': 'two' }],
    ['is removed', { 'd/a': null }],
    ['gains a neighbour', { 'd/new': '' }],
  ])('is refused if a copied file %s meanwhile', async (_what, change) => {
    const folder = folderOf({ 'd/a': 'one', z: 'last' });
    await new Promise((resolve) => setTimeout(resolve, 20));
    const budget = new Budget(DEFAULT_LIMITS);
    budget.addBytes = (count) => count === 'last'.length && folderOf(change, folder);
    expect(() => readTree(folder, folderOf({}), budget)).toThrow('changed while it was copied');
  });

  test('that was written a moment ago is watched for a next write', ({ onTestFinished }) => {
    const now = Date.now();
    const folder = folderOf({ a: 'one' });
    onTestFinished(() => void vi.restoreAllMocks());
    vi.spyOn(Date, 'now').mockReturnValue(now);
    vi.spyOn(Atomics, 'wait').mockImplementation(() => folderOf({ a: 'two' }, folder) && 'timed-out');
    expect(() => readTree(folder, folderOf({}), new Budget(DEFAULT_LIMITS))).toThrow('changed while it was copied');
  });

  test('is refused in the middle of a merge or a seal', async () => {
    const folder = folderOf({});
    folderOf({ '.git/MERGE_HEAD': commit(folder) }, folder);
    await expectRefusal({ folder }, 'interrupted-transaction');
    await expectRefusal({ folder: folderOf({ '.memory/receipts.jsonl.lock': '' }) }, 'interrupted-transaction');
  });
});

describe('SQLite', () => {
  const databaseWith = (sql) => {
    const folder = folderOf({});
    const database = new Database(join(folder, 'hidden.db'));
    database.exec(sql);
    return { folder, database };
  };

  test('rows that are only in the log of an open database reach the copy, and the source is untouched', async () => {
    const { folder, database } = databaseWith('PRAGMA journal_mode=WAL; CREATE TABLE t(a); INSERT INTO t VALUES (7)');
    const before = stateOf(folder);
    const look = (root) => [readdirSync(root), new Database(join(root, 'hidden.db')).prepare('SELECT a FROM t').all()];
    expect((await snapshotOf({ folder }, { look })).saw).toEqual([['hidden.db'], [{ a: 7 }]]);
    expect(stateOf(folder)).toEqual(before);
    database.close();
  });

  test('the projection follows rows, not pages or order', async () => {
    const [one, reordered, other] = await Promise.all(
      [
        "CREATE TABLE t(a); INSERT INTO t VALUES (1), (x'ff'), (NULL)",
        "PRAGMA page_size=512; PRAGMA journal_mode=WAL; CREATE TABLE t(a); INSERT INTO t VALUES (NULL), (x'ff'), (1)",
        "CREATE TABLE t(a); INSERT INTO t VALUES ('1'), (x'ff'), (NULL)",
      ].map((sql) => snapshotOf(databaseWith(sql))),
    );
    expect(reordered.sha256).not.toBe(one.sha256);
    expect(reordered.projection).toBe(one.projection);
    expect(other.projection).not.toBe(one.projection);
  });

  test('an unfinished transaction and a damaged file are refused', async () => {
    const { folder, database } = databaseWith('CREATE TABLE t(a); BEGIN; INSERT INTO t VALUES (1)');
    await expectRefusal({ folder }, 'interrupted-transaction');
    database.close();
    const first = databaseWith('BEGIN; CREATE TABLE t(a)');
    await expectRefusal({ folder: first.folder }, 'interrupted-transaction');
    first.database.close();
    const damaged = folderOf({ 'hidden.db': `SQLite format 3\0${'x'.repeat(5000)}` });
    await expectRefusal({ folder: damaged }, 'unreadable-database');
  });
});

describe('a revision', () => {
  test('gives the committed bytes and a pinned clone, runs no hook or filter, and ignores git variables', async () => {
    const repository = folderOf({ 'notes/a.md': '$Id$\n', '.gitattributes': '*.md filter=f ident eol=crlf\n' });
    const first = commit(repository);
    commit(repository, { 'notes/a.md': 'later' });
    const ran = join(folderOf({}), 'ran');
    git(repository, 'config', 'filter.f.smudge', `touch ${ran}`);
    folderOf({ '.git/hooks/post-checkout': `#!/bin/sh\ntouch ${ran}` }, repository);
    chmodSync(join(repository, '.git/hooks/post-checkout'), 0o755);
    vi.stubEnv('GIT_DIR', folderOf({}));
    const before = stateOf(repository);

    const look = (root) => [readFileSync(join(root, 'a.md'), 'utf8'), git(root, 'log', '--all', '--format=%H')];
    const snapshot = await snapshotOf({ repository, commit: first }, { path: 'notes', look });
    expect(snapshot.saw).toEqual(['$Id$\n', first]);
    expect(snapshot.sha256).toBe((await snapshotOf({ folder: folderOf({ 'a.md': '$Id$\n' }) })).sha256);
    expect(existsSync(ran)).toBe(false);
    expect(stateOf(repository)).toEqual(before);
  });

  test('is refused if an object does not hold what its id stands for', async () => {
    const repository = folderOf({ hidden: 'real', other: 'forged' });
    const source = { repository, commit: commit(repository) };
    const fileOf = (name) =>
      join(repository, git(repository, 'rev-parse', `HEAD:${name}`).replace(/^../, '.git/objects/$&/'));
    rmSync(fileOf('hidden'));
    writeFileSync(fileOf('hidden'), readFileSync(fileOf('other')));
    await expectRefusal(source, 'git-failed');
  });

  test('holds as much history as is asked for', async () => {
    const repository = folderOf({});
    const [, , last] = [commit(repository), commit(repository), commit(repository)];
    const look = (root) => git(root, 'rev-list', '--count', 'HEAD');
    expect((await snapshotOf({ repository, commit: last }, { history: 2, look })).saw).toBe('2');
  });

  test.each(['--bare', '--depth=1'])('can come from a clone made with %s', async (option) => {
    const [origin, clone] = [folderOf({}), folderOf({})];
    const [, last] = [commit(origin), commit(origin, { a: '' })];
    git(clone, 'clone', option, `file://${origin}`, '.');
    const revision = await withWorkspace({}, (workspace) => resolveRevision(workspace, clone, 'HEAD'));
    expect(await snapshotOf(revision, { history: 5 })).toMatchObject({ commit: last, files: 1 });
  });

  test('is refused for a link or a submodule', async () => {
    const repository = folderOf({});
    symlinkSync('elsewhere', join(repository, 'hidden'));
    await expectRefusal({ repository, commit: commit(repository) }, 'symlink');
    rmSync(join(repository, 'hidden'));
    commit(join(repository, 'hidden'), { a: '' });
    await expectRefusal({ repository, commit: commit(repository) }, 'submodule');
  });

  test('can be checked out to be written to, from any folder of its repository', async () => {
    const repository = folderOf({ 'src/a': 'one\n' });
    commit(repository);
    await withWorkspace({}, async (workspace) => {
      const revision = await resolveRevision(workspace, join(repository, 'src'), 'main');
      const { root } = await checkoutRevision(workspace, revision);
      writeFileSync(join(root, 'src/a'), 'two\n');
      expect((await runGit(workspace, root, ['status', '--short'])).stdout.toString()).toBe(' M src/a\n');
      await expect(resolveRevision(workspace, repository, '--all')).rejects.toThrow('names no commit');
    });
    expect(readFileSync(join(repository, 'src/a'), 'utf8')).toBe('one\n');
  });
});
