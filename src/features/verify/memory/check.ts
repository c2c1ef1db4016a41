import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { DimensionStatus } from '../core/verification/dimensions.ts';
import type { VerifierOutput } from '../core/verification/outputs.ts';
import { type Assessments, because, failing, PASS } from './finding.ts';
import { INDEX_FILE, stateOf } from './folder.ts';
import { checkHistory, type Vouched } from './history.ts';
import { checkInvariants, type Invariants } from './invariants.ts';
import { readVault, type Vault } from './notes.ts';
import { readLog, sinceBaseline } from './receipts.ts';
import { checkSources } from './sources.ts';
import { checkIndex, writeIndex } from './sqlite-index.ts';

export interface Checked {
  readonly notes: number;
  readonly state: string;
  readonly assessments: Assessments;
  readonly invariants: Readonly<Record<string, DimensionStatus>>;
  readonly coverage: VerifierOutput['coverage'];
}

/** Writes nothing, unless `isDisposable` says that the folder is a copy: that gets the index that it lacks. */
export async function check(root: string, vouched: Vouched, isDisposable: boolean): Promise<Checked> {
  const { listing, notes, findings, live } = examine(root);
  const state = stateOf(notes);

  const sources = checkSources(root, listing, live);
  const index = await checkIndex(root, { notes, live });
  if (isDisposable && !existsSync(join(root, INDEX_FILE))) await writeIndex(root, { notes, live });

  const log = await readLog(root);
  const [baseline, ...transitions] = log.broken ? [] : sinceBaseline(log);
  const clean = notes.length > 0 ? PASS : because('skip', 'no-notes');
  const undrifted = sources.citesOutside ? because('partial', 'source-outside') : index;
  return {
    notes: notes.length,
    state,
    assessments: {
      deterministic: failing(Object.values(findings).flat(), clean),
      'source-drift': failing([...sources.findings, ...index.findings], undrifted),
      ...(await checkHistory(log, state, vouched, root)),
    },
    invariants: Object.fromEntries(Object.entries(findings).map(([id, found]) => [id, failing(found, clean).status])),
    coverage: baseline && { baseline: baseline.seq, transitions: transitions.length },
  };
}

/** Gives the number of notes. */
export async function rebuildIndex(root: string): Promise<number> {
  const examined = examine(root);
  await writeIndex(root, examined);
  return examined.notes.length;
}

/** The link targets are let go here, before the index needs the memory. */
function examine(root: string): Invariants & Omit<Vault, 'targets'> {
  const vault = readVault(root);
  return { listing: vault.listing, notes: vault.notes, ...checkInvariants(vault) };
}
