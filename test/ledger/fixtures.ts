import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import * as z from 'zod';
import { defineKind, draft } from '../../src/store/ledger/entry.ts';
import { openLedger } from '../../src/store/ledger/open.ts';
import { scratchFolder } from '../support/cli.ts';

export const REPO = 'https://github.com/acme/app';
export const note = defineKind('note', z.object({ text: z.string() }));
export const claim = defineKind('claim', z.object({ by: z.string() }));

export const newFile = () => join(scratchFolder(), 'state', 'ledger.db');

export const notes = (count) =>
  Array.from({ length: count }, (_, n) =>
    draft(note, { repo: REPO, number: n + 1, key: `k${n + 1}`, body: { text: `note ${n + 1}` } }),
  );

/** An open ledger that holds `count` notes, closed when the test ends. */
export async function ledgerAt(location, count = 0) {
  const env = { HEADLOCK_LEDGER: location };
  const ledger = await openLedger(env);
  onTestFinished(() => ledger.close());
  if (count > 0) await ledger.appendAll(notes(count));
  return { env, ledger };
}
