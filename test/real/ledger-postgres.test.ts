import { copyFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { verifyLedger } from '../../src/store/ledger/verify.ts';
import { describeLedger, tamper } from '../ledger/contract.ts';
import { ledgerAt, newFile, note, notes } from '../ledger/fixtures.ts';
import { headlock, scratchFile } from '../support/cli.ts';
import { queryPostgres, startPostgres } from '../support/postgres.ts';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

describeLedger(() => postgres.createDatabase());

const list = (url) => headlock(['ledger', 'list'], { env: { HEADLOCK_LEDGER: url, HEADLOCK_DEBUG: '1' } });

test('outlives a crash of the server, with connections idle and in a transaction', async () => {
  const { ledger, env } = await ledgerAt(await postgres.createDatabase(), 2);
  await Promise.all([1, 2, 3, 4].map(() => ledger.count(note)));
  let whileDown;
  const interrupted = ledger.exclusive(async (transaction) => {
    await transaction.appendAll(notes(3));
    await postgres.restart(async () => {
      whileDown = await list(env.HEADLOCK_LEDGER);
      await expect(ledger.count(note)).rejects.toThrow(/Cannot use the ledger/);
    });
  });
  await expect(interrupted).rejects.toThrow(/Cannot use the ledger/);
  expect(whileDown).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/ECONNREFUSED.*\n.*is running/) });
  expect(whileDown.stderr).not.toContain(postgres.password);
  expect(await ledger.appendAll(notes(4))).toBe(2);
  expect(await verifyLedger(ledger.backend)).toMatchObject({ head: { seq: 4 }, fault: null });
});

test('shows no password, right or wrong', async () => {
  const url = await postgres.createDatabase();
  const results = await Promise.all([
    list(url.replace(postgres.password, 'hunter2')),
    list(`${url}_none`),
    list(`${url.replace(`:${postgres.password}`, '')}?password=${postgres.password}`),
  ]);
  const output = results.map(({ stdout, stderr }) => stdout + stderr).join('\n');
  expect(output).toMatch(/authentication failed.*does not exist.*no ledger/s);
  expect(output).not.toMatch(new RegExp(`hunter2|${postgres.password}`));
});

test("commits durably and takes turns, whatever the database's defaults", async () => {
  const url = await postgres.createDatabase();
  for (const setting of ['synchronous_commit = off', "default_transaction_isolation = 'repeatable read'"])
    await queryPostgres(url, `alter database ${new URL(url).pathname.slice(1)} set ${setting}`);
  const writers = await Promise.all([1, 2, 3].map(() => ledgerAt(url, 50)));
  await writers[0].ledger.appendAll(notes(51));
  await postgres.restart();
  expect(await writers[0].ledger.count(note)).toBe(51);
});

describe('ledger move', () => {
  const move = (env, url) => headlock(['ledger', 'move', url], { env });
  const exported = async (env) => (await headlock(['ledger', 'export'], { env })).stdout;

  test('carries every byte over, and closes the file to appends', async () => {
    const source = await ledgerAt(newFile(), 2500);
    const url = await postgres.createDatabase();
    const env = { ...source.env, PGPASSWORD: postgres.password };
    expect((await move(env, url.replace(`:${postgres.password}`, ''))).stdout).toMatch(/verified there: 2500 entries/);
    const target = await ledgerAt(url);
    expect(await exported(target.env)).toBe(await exported(source.env));
    await expect(source.ledger.appendAll(notes(2501))).rejects.toThrow(/has moved to postgres:\/\/127/);
    expect((await move(env, await postgres.createDatabase())).stderr).toMatch(/has moved/);
    expect(await target.ledger.appendAll(notes(2501))).toBe(1);
  });

  test('finishes a move that stopped before the file was closed', async () => {
    const { env } = await ledgerAt(newFile(), 3);
    const unclosed = scratchFile('ledger.db', '');
    copyFileSync(env.HEADLOCK_LEDGER, unclosed);
    const url = await postgres.createDatabase();
    await move(env, url);
    expect((await move((await ledgerAt(unclosed, 5)).env, url)).stdout).toMatch(/5 entries/);
  });

  test('changes neither side when the file is damaged or the database has other entries', async () => {
    const source = await ledgerAt(newFile(), 5);
    const occupied = await ledgerAt(await postgres.createDatabase(), 2);
    expect((await move(source.env, occupied.env.HEADLOCK_LEDGER)).stderr).toMatch(/holds entries that/);
    await tamper(source.ledger, "update headlock_entries set body = '{}' where seq = 4");
    const empty = await ledgerAt(await postgres.createDatabase());
    expect((await move(source.env, empty.env.HEADLOCK_LEDGER)).stderr).toMatch(/damaged: entry 4/);
    expect([await occupied.ledger.count(note), await empty.ledger.count(note)]).toEqual([2, 0]);
    expect(await source.ledger.appendAll(notes(6))).toBe(1);
  });
});
