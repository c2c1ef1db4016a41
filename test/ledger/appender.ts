// A process that writes to HEADLOCK_LEDGER, and prints each key once it is committed.
import { writeSync } from 'node:fs';
import * as z from 'zod';
import { defineKind, draft } from '../../src/store/ledger/entry.ts';
import { openLedger } from '../../src/store/ledger/open.ts';

const [name, rounds] = process.argv.slice(2);
const note = defineKind('note', z.object({ text: z.string() }));
const claim = defineKind('claim', z.object({ by: z.string() }));

// All start together, so that they race to create the ledger too.
await import(process.env.HEADLOCK_LEDGER.startsWith('postgres:') ? 'pg' : 'libsql');
process.send('ready');
await new Promise((resolve) => process.once('message', resolve));
process.disconnect();

const ledger = await openLedger(process.env);
for (let round = 0; round < Number(rounds); round++) {
  const pair = ['a', 'b'].map((half) => `${name}-${round}-${half}`);
  await ledger.appendAll(pair.map((key) => draft(note, { repo: 'r', key, body: { text: 'x'.repeat(5000) } })));
  writeSync(1, `${pair.join('\n')}\n`);
  await ledger.exclusive(async (transaction) => {
    if (await transaction.last(claim, { repo: 'r', number: round })) return;
    await transaction.append(claim, { repo: 'r', number: round, body: { by: name } });
  });
}
await ledger.close();
