import { existsSync } from 'node:fs';
import { refreshSummary } from '../../../audit/summary/index.ts';
import { sha256 } from '../../../core/digest.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { instantOf } from '../../../core/time.ts';
import { type Environment, repoUrl } from '../../../forges/site.ts';
import { parseChangeUrl } from '../../../forges/urls.ts';
import { openLedger } from '../../../store/ledger/open.ts';
import { readStandardInput, readUserBytes, readUserFile } from '../../../system/files.ts';
import { locateRepo } from '../../../gate/target.ts';
import { parseRecords, recordOf } from './parse.ts';
import { draftRecord, type MergeRecord } from '../../../audit/agents/records.ts';

const MAX_FILE_MEGABYTES = 64;

export interface RecordOptions {
  readonly harness?: string;
  readonly model?: string;
  readonly session?: string;
  /** A digest of the agent's configuration. */
  readonly config?: string;
  /** A file to take that digest of. */
  readonly configFile?: string;
  readonly commit?: string;
  readonly at?: string;
}

export interface Recorded {
  readonly ledger: string;
  readonly added: number;
  /** Those that the ledger had already. */
  readonly known: number;
}

/** Stores who merged one pull request, or imports a file of merge records (`-` is standard input). It asks no forge. */
export async function record(target: string | undefined, options: RecordOptions, env: Environment): Promise<Recorded> {
  const records = isFile(target) ? await importFile(target, options) : [await describeMerge(target, options, env)];
  const drafts = records.map(draftRecord);
  const ledger = await openLedger(env);
  try {
    const added = await ledger.appendAll(drafts);
    // Refresh now, so that the next verdict or dashboard page does not have to.
    await refreshSummary(ledger);
    return { ledger: ledger.backend.name, added, known: drafts.length - added };
  } finally {
    await ledger.close();
  }
}

function isFile(target: string | undefined): target is string {
  if (target === undefined || /^[#!]?\d+$|:\/\//.test(target)) return false;
  return target === '-' || /\.(nd)?jsonl?$/i.test(target) || existsSync(target);
}

async function importFile(path: string, options: RecordOptions): Promise<MergeRecord[]> {
  if (Object.values(options).some((value) => value !== undefined))
    throw new HeadlockError('A file of records takes no option that describes a merge.', 'Write it in each line.');
  if (path === '-') return parseRecords(await readStandardInput(MAX_FILE_MEGABYTES), 'standard input', Date.now());
  return parseRecords(await readUserFile(path, MAX_FILE_MEGABYTES), path, Date.now());
}

async function describeMerge(
  target: string | undefined,
  options: RecordOptions,
  env: Environment,
): Promise<MergeRecord> {
  const { harness, model, session, config, configFile, commit, at = instantOf(Date.now()) } = options;
  if (!harness)
    throw new HeadlockError('Nothing says which agent merged.', 'Add --harness NAME, or give a file of records.');
  const digest = configFile === undefined ? config : sha256(await readUserBytes(configFile, MAX_FILE_MEGABYTES));
  const fields: Readonly<Record<string, unknown>> = {
    ...(await locate(target, env)),
    harness,
    model,
    config_digest: digest,
    session_id: session,
    merge_commit_sha: commit,
    merged_at: at,
  };
  const described = recordOf((field) => fields[field], Date.now());
  if (typeof described === 'string')
    throw new HeadlockError(`Cannot record this: ${described}.`, 'Correct that option.');
  return described;
}

async function locate(
  target: string | undefined,
  env: Environment,
): Promise<{ repo: string; number?: string | number }> {
  if (target === undefined || /^[#!]?\d+$/.test(target))
    return { repo: repoUrl(await locateRepo(undefined, env)), number: target };
  if (!/\/(pulls?|merge_requests)\/\d/.test(target)) return { repo: repoUrl(await locateRepo(target, env)) };
  const { site, number } = parseChangeUrl(target, env);
  return { repo: repoUrl(site), number };
}
