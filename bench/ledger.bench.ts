import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { defineKind, draft } from '../src/store/ledger/entry.ts';
import { openLedger } from '../src/store/ledger/open.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { isInstalled, median, printTable, randomFrom, timeBareNode, timeHeadlock } from './measure.ts';

const KINDS = ['intent', 'outcome', 'finding'].map((name) => defineKind(name, z.object({ text: z.string() })));
const HOUR = 3600e3;

async function fill(env, count, random) {
  const ledger = await openLedger(env);
  const pick = (choices) => Math.floor(random() * choices);
  const entry = (n) =>
    draft(KINDS[pick(3)], {
      repo: `https://github.com/acme/app-${pick(5)}`,
      number: pick(count / 10),
      key: `entry-${n}`,
      at: new Date(Date.now() - ((count - n) * HOUR) / 100).toISOString(),
      body: { text: random().toString(36).repeat(pick(150)) },
    });
  for (let start = 0; start < count; start += 1000)
    await ledger.appendAll(Array.from({ length: 1000 }, (_, n) => entry(start + n)));
  await ledger.close();
}

/** The ledger's share of one merge: look for an earlier claim, count the last hour, append. */
async function timeClaim(env) {
  const ledger = await openLedger(env);
  const repo = 'https://github.com/acme/app-0';
  const times = [];
  for (let number = 0; number < 100; number++) {
    const start = performance.now();
    await ledger.exclusive(async (transaction) => {
      await transaction.last(KINDS.slice(0, 2), { repo, number });
      await transaction.count(KINDS[0], { repo, since: new Date(Date.now() - HOUR).toISOString() });
      await transaction.append(KINDS[0], { repo, number, body: { text: '' } });
    });
    times.push(performance.now() - start);
  }
  await ledger.close();
  return median(times);
}

async function measure(store, entries, env, bare) {
  const verify = await timeHeadlock(['ledger', 'verify'], { env, runs: 1 });
  const list = await timeHeadlock(['ledger', 'list', '--repo', 'acme/app-1'], { env, runs: 3 });
  const figures = { 'verify ms': verify.ms, 'verify MB': verify.mb, 'list / bare Node': list.ms / bare.ms };
  return { store, entries, ...figures, 'claim ms': await timeClaim(env) };
}

export default async function bench({ seed }) {
  const bare = await timeBareNode();
  const postgres = (await isInstalled('initdb')) ? await startPostgres() : null;
  const rows = [];
  try {
    for (const entries of [10_000, 100_000]) {
      const env = { HEADLOCK_LEDGER: join(scratchFolder(), 'ledger.db') };
      await fill(env, entries, randomFrom(seed));
      const file = join(scratchFolder(), 'ledger.jsonl');
      const written = await timeHeadlock(['ledger', 'export', '--out', file], { env, runs: 1 });
      const { ms, mb } = await timeHeadlock(['ledger', 'verify', file], { runs: 1 });
      const store = `export, ${Math.round(statSync(file).size / 2 ** 20)} MB`;
      rows.push(await measure('SQLite', entries, env, bare));
      rows.push({ store, entries, 'verify ms': ms, 'verify MB': mb, 'copy ms': written.ms, 'copy MB': written.mb });
      if (!postgres) continue;
      const url = await postgres.createDatabase();
      const moved = await timeHeadlock(['ledger', 'move', url], { env, runs: 1 });
      const figures = await measure('PostgreSQL', entries, { HEADLOCK_LEDGER: url }, bare);
      rows.push({ ...figures, 'copy ms': moved.ms, 'copy MB': moved.mb });
    }
  } finally {
    await postgres?.stop();
  }
  printTable(rows);
}
