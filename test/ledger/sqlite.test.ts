import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import Libsql from 'libsql';
import { expect, test } from 'vitest';
import { verifyLedger } from '../../src/store/ledger/verify.ts';
import { headlock, scratchFile, scratchFolder } from '../support/cli.ts';
import { describeLedger, tamper } from './contract.ts';
import { ledgerAt, newFile, note, notes } from './fixtures.ts';

describeLedger(newFile);

const verify = (path) => headlock(['ledger', 'verify'], { env: { HEADLOCK_LEDGER: path } });

test('is one private file', async () => {
  const path = newFile();
  await ledgerAt(path, 3);
  expect(readdirSync(dirname(path))).toEqual(['ledger.db']);
  expect([path, dirname(path)].map((one) => statSync(one).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('waits for a lock without blocking the process that holds it', async () => {
  const path = newFile();
  const [first, second] = await Promise.all([ledgerAt(path), ledgerAt(path)]);
  const own = second.ledger.database();
  await own.schema.createTable('queue').addColumn('id', 'integer').execute();
  const slow = first.ledger.exclusive((transaction) => sleep(50).then(() => transaction.appendAll(notes(1))));
  await sleep(10);
  const waiting = own.insertInto('queue').values({ id: 1 }).returning('id').execute();
  expect(await Promise.all([slow, waiting, second.ledger.appendAll(notes(3))])).toEqual([1, [{ id: 1 }], 2]);
});

test('says that the disk is full, loses nothing, and goes on once there is room', async () => {
  const { ledger } = await ledgerAt(newFile(), 3);
  await sql`pragma max_page_count = 30`.execute(ledger.backend.db);
  await expect(ledger.appendAll(notes(2000))).rejects.toThrow(/disk that holds the ledger .* is full/);
  expect(await verifyLedger(ledger.backend)).toMatchObject({ head: { seq: 3 }, fault: null });
  await sql`pragma max_page_count = 100000`.execute(ledger.backend.db);
  expect(await ledger.appendAll(notes(2000))).toBe(1997);
});

const overwrite = (text, by) => (bytes) => {
  const at = bytes.indexOf(text);
  return bytes.fill(by, at, at + 1);
};

test.each([
  ['cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['without its header', (bytes) => bytes.fill(7, 0, 100)],
  ['with a page wiped', (bytes) => bytes.fill(0, 40_960, 45_056)],
  ['with a byte that is not UTF-8', overwrite('note 123"', 0xff)],
  ['with a NUL', overwrite('note 123"', 0)],
])('reports a file %s, and leaves it as it is', async (_, damage) => {
  const path = newFile();
  await ledgerAt(path, 300);
  const damaged = damage(readFileSync(path));
  const copy = scratchFile('ledger.db', damaged);
  expect(await verify(copy)).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/^FAILED/), stderr: '' });
  expect(readFileSync(copy).equals(damaged)).toBe(true);
});

test.each(['body', 'repo'])('catches text hidden behind a NUL in %s', async (column) => {
  const { ledger } = await ledgerAt(newFile(), 3);
  await tamper(ledger, `update headlock_entries set ${column} = ${column} || char(0) || 'x' where seq = 2`);
  expect((await verifyLedger(ledger.backend)).fault).toMatchObject({ seq: 2 });
  await expect(ledger.list(note)).rejects.toThrow(/damaged/);
});

test('writes into no file that is something else', async () => {
  const other = scratchFile('other.db', '');
  new Libsql(other).exec('create table mine (id)');
  await expect(ledgerAt(other)).rejects.toThrow(/a database, but not a ledger/);
  await expect(ledgerAt(scratchFolder())).rejects.toThrow(/not a file/);
  await expect(ledgerAt(scratchFile('notes.txt', 'text '.repeat(99)))).rejects.toThrow(/not a database/);
});
