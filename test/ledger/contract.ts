import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { execaNode } from 'execa';
import { sql } from 'kysely';
import { beforeAll, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { defineKind, draft } from '../../src/store/ledger/entry.ts';
import { openExistingLedger } from '../../src/store/ledger/open.ts';
import { verifyLedger } from '../../src/store/ledger/verify.ts';
import { headlock, ROOT, scratchFile, scratchFolder } from '../support/cli.ts';
import { claim, ledgerAt, note, notes, REPO } from './fixtures.ts';

const DROP_GUARDS = {
  sqlite: ['drop trigger headlock_no_update', 'drop trigger headlock_no_delete'],
  postgres: ['drop trigger headlock_append_only on headlock_entries'],
};

export async function tamper({ backend }, ...statements) {
  for (const text of [...DROP_GUARDS[backend.dialect], ...statements.flat()]) await sql.raw(text).execute(backend.db);
}

const edit = (assignment, seq = 3) => `update headlock_entries set ${assignment} where seq = ${seq}`;
const remove = (condition) => `delete from headlock_entries where ${condition}`;
const seqs = (entries) => entries.map(({ seq }) => seq);

/** What holds on both databases. `newLocation` gives a place that has no ledger yet. */
export function describeLedger(newLocation) {
  const fresh = async (count) => ledgerAt(await newLocation(), count);

  describe('appending', () => {
    test('gives back any text as it was written', async () => {
      const { ledger } = await fresh();
      const fields = { repo: "é'; --😀", number: 2 ** 40, key: '007', body: { text: '\0 \ud83d " \\ 😀' } };
      const written = await ledger.append(note, fields);
      expect(await ledger.last(note, { key: '007' })).toEqual(written);
      expect(written).toMatchObject({ seq: 1, ...fields });
    });

    test('skips keys that the kind has, in the ledger or in the batch', async () => {
      const { ledger } = await fresh(300);
      expect(await ledger.appendAll([...notes(450), ...notes(450)])).toBe(150);
      expect(await ledger.append(note, { repo: REPO, key: 'k1', body: { text: '' } })).toBeNull();
      expect(await ledger.append(claim, { repo: REPO, key: 'k1', body: { by: '' } })).toMatchObject({ seq: 451 });
    });

    test('stores nothing of a batch or a transaction that fails', async () => {
      const { ledger } = await fresh();
      await expect(ledger.appendAll([...notes(450), { ...notes(1)[0], key: 'z', repo: null }])).rejects.toThrow(
        /null/i,
      );
      const aborted = ledger.exclusive(async (transaction) => {
        await Promise.all(notes(2).map((one) => transaction.appendAll([one])));
        throw new Error(`saw ${await transaction.count(note)}`);
      });
      await expect(aborted).rejects.toThrow('saw 2');
      expect(await verifyLedger(ledger.backend)).toMatchObject({ head: { seq: 0 }, fault: null });
    });

    test('refuses what it could not read back', async () => {
      const { ledger } = await fresh(1);
      await expect(ledger.append(note, { repo: REPO, body: { text: 1 } })).rejects.toThrow(/note entry: text/);
      for (const repo of ['a\0b', '\ud83d', ''])
        await expect(ledger.append(note, { repo, body: { text: '' } })).rejects.toThrow(/repo: Expected/);
      const otherShape = defineKind('note', z.object({ other: z.string() }));
      await expect(ledger.list(otherShape)).rejects.toThrow(/entry 1 is not a note/);
    });

    test("keeps a caller's own table beside the chain", async () => {
      const { ledger } = await fresh();
      await ledger.database().schema.createTable('queue').addColumn('id', 'integer').execute();
      await ledger.exclusive((transaction) => transaction.database().insertInto('queue').values({ id: 7 }).execute());
      expect(await ledger.database().deleteFrom('queue').returning('id').execute()).toEqual([{ id: 7 }]);
    });
  });

  describe('reading', () => {
    test('filters by kind, repository, change and time', async () => {
      const { ledger } = await fresh();
      const on = (day, repo, number) => ({ at: `2027-01-0${day}T02:00:00+02:00`, repo, number });
      await ledger.appendAll([
        draft(note, { ...on(1, 'b', 1), body: { text: '' } }),
        draft(note, { ...on(2, 'a', 1), body: { text: '' } }),
        draft(note, { ...on(3, 'b', 1), body: { text: '' } }),
        draft(claim, { ...on(4, 'b', 1), body: { by: '' } }),
        draft(note, { ...on(5, 'b', null), body: { text: '' } }),
      ]);
      const found = async (kinds, filter) => seqs(await ledger.list(kinds, filter));
      expect(await found(note, { repo: 'b', number: 1 })).toEqual([1, 3]);
      expect(await found([note, claim], { newestFirst: true, limit: 2 })).toEqual([5, 4]);
      expect(await found(note, { since: '2027-01-02T00:00:00Z', until: '2027-01-05T00:00:00Z' })).toEqual([2, 3]);
      expect(await found(note, { latestPerChange: true })).toEqual([2, 3]);
      expect(await found([note, claim], { latestPerChange: true })).toEqual([2, 4]);
      expect(await found([])).toEqual([]);
      expect(await ledger.count(note, { repo: 'b', since: '2027-01-03T00:00:00Z' })).toBe(2);
      expect(await ledger.repositories()).toEqual(['a', 'b']);
    });

    test('streams many pages either way, as they stood at the start', async () => {
      const { ledger } = await fresh(4000);
      const all = Array.from({ length: 4000 }, (_, n) => n + 1);
      expect(seqs(await ledger.list(note, { newestFirst: true, limit: 2001 }))).toEqual(all.slice(-2001).reverse());
      const seen = [];
      for await (const { seq } of ledger.entries(note, { latestPerChange: true })) {
        if (seq === 1) await ledger.append(note, { repo: REPO, number: 4000, body: { text: '' } });
        seen.push(seq);
      }
      expect(seen).toEqual(all);
    });

    test('creates nothing where there is no ledger', async () => {
      const env = { HEADLOCK_LEDGER: await newLocation() };
      expect((await headlock(['ledger', 'list'], { env })).stdout).toMatch(/no ledger/);
      expect(await openExistingLedger(env)).toBeNull();
    });
  });

  describe('tampering', () => {
    test('is refused by the database', async () => {
      const { ledger } = await fresh(3);
      for (const text of [edit("repo = 'x'"), remove('seq = 3')])
        await expect(sql.raw(text).execute(ledger.backend.db)).rejects.toThrow(/append-only/);
    });

    const columns = ['at', 'kind', 'repo', 'key', 'body', 'prev', 'hash'];
    test.each([
      ...columns.map((column) => [`an edited ${column}`, 'edited', 3, [edit(`${column} = ${column} || ' '`)]]),
      ['an edited number', 'edited', 3, [edit('number = null')]],
      ['an edited last row', 'edited', 5, [edit("body = '{}'", 5)]],
      ['a removed first row', 'missing', 1, [remove('seq = 1')]],
      ['a removed middle row', 'missing', 3, [remove('seq = 3')]],
      ['a removed last row', 'cut-off', 5, [remove('seq = 5')]],
      ['every row removed', 'cut-off', 1, [remove('seq > 0')]],
      ['two rows swapped', 'edited', 2, [edit('seq = 9', 2), edit('seq = 2', 3), edit('seq = 3', 9)]],
      ['a row put before the first', 'misplaced', 1, [edit('seq = -1')]],
      ['rows past the head', 'inserted', 1, [`update headlock_head set seq = 0, hash = '${'0'.repeat(64)}'`]],
    ])('is caught: %s', async (_, code, seq, statements) => {
      const { ledger } = await fresh(5);
      await tamper(ledger, statements);
      expect((await verifyLedger(ledger.backend)).fault).toMatchObject({ code, seq });
    });

    test('stops readers at an edited row, and writers at a lost tail', async () => {
      const { ledger } = await fresh(5);
      await tamper(ledger, edit("body = '{}'"), remove('seq = 5'));
      await expect(ledger.list(note)).rejects.toThrow(/damaged: entry 3/);
      await expect(ledger.appendAll(notes(6))).rejects.toThrow(/no longer ends with entry 5/);
      await expect(ledger.exclusive(async () => 'claimed')).rejects.toThrow(/damaged/);
    });

    test.each([
      ['drop table headlock_head', 1, /headlock_head is missing/],
      ['delete from headlock_head', 1, /exactly one row/],
      ['update headlock_head set format = 2', 2, /format 2.*\n.*Upgrade/],
    ])('is named and not papered over: %s', async (statement, exitCode, message) => {
      const { ledger, env } = await fresh(2);
      await tamper(ledger, statement);
      const result = await headlock(['ledger', 'verify'], { env });
      expect(result.stdout + result.stderr).toMatch(message);
      expect(result.exitCode).toBe(exitCode);
      await expect(ledgerAt(env.HEADLOCK_LEDGER, 3)).rejects.toThrow(/damaged|format 2/);
    });
  });

  describe('many processes', () => {
    let script;
    beforeAll(() => {
      const entryPoints = [join(import.meta.dirname, 'appender.ts')];
      const options = { entryPoints, bundle: true, packages: 'external', platform: 'node', format: 'esm' };
      script = scratchFile('appender.mjs', buildSync({ ...options, write: false }).outputFiles[0].text);
      symlinkSync(join(ROOT, 'node_modules'), join(script, '../node_modules'));
    });

    async function startTogether(location, names, rounds) {
      const options = { env: { HEADLOCK_LEDGER: location }, cwd: scratchFolder(), reject: false, nodeOptions: [] };
      const writers = names.map((name) => execaNode(script, [name, String(rounds)], options));
      await Promise.all(writers.map((writer) => once(writer, 'message')));
      for (const writer of writers) writer.send('go');
      return { writers };
    }

    test('create one ledger, lose no append, and claim each change once', async () => {
      const location = await newLocation();
      const { writers } = await startTogether(location, 'abcdef'.split(''), 25);
      for (const { exitCode, stderr } of await Promise.all(writers)) expect([exitCode, stderr]).toEqual([0, '']);
      const { ledger } = await ledgerAt(location);
      expect(await ledger.count(claim)).toBe(25);
      expect(await verifyLedger(ledger.backend)).toMatchObject({ head: { seq: 6 * 25 * 2 + 25 }, fault: null });
    });

    test('killed mid-append leave every answered entry, no half batch and a whole chain', async () => {
      const location = await newLocation();
      const answered = [];
      for (const wave of [0, 1, 2]) {
        const { writers } = await startTogether(location, [`a${wave}`, `b${wave}`, `c${wave}`], 1e6);
        await Promise.race(writers.map((writer) => once(writer.stdout, 'data')));
        for (const writer of writers) await sleep(40 + 13 * wave).then(() => writer.kill('SIGKILL'));
        for (const { signal, stdout } of await Promise.all(writers)) {
          expect(signal).toBe('SIGKILL');
          answered.push(...stdout.split('\n').filter(Boolean));
        }
      }
      const { ledger } = await ledgerAt(location);
      const stored = new Set((await ledger.list(note)).map(({ key }) => key));
      expect(answered.length).toBeGreaterThan(0);
      expect(answered.filter((key) => !stored.has(key))).toEqual([]);
      expect([...stored].filter((key) => !stored.has(key.replace(/a$/, 'b')))).toEqual([]);
      expect((await verifyLedger(ledger.backend)).fault).toBeNull();
    });
  });
}
