// Reading a receipt, and proving it offline.
import { isDeepStrictEqual } from 'node:util';
import { HeadlockError } from '../../core/errors.ts';
import { isAfter } from '../../core/time.ts';
import type { Environment } from '../../forges/site.ts';
import { openExistingLedger } from '../../store/ledger/open.ts';
import { readUserFile, writeUserFile } from '../../system/files.ts';
import { envelopeText, openStatement, verifyStatement } from '../../store/signing/envelope.ts';
import { commitSubjects, type Subject } from '../../store/signing/statement.ts';
import { replay } from '../check/replay.ts';
import { loadPublicKeys, ownKeyPath } from '../../store/ledger-keys.ts';
import { permissionOf } from '../merge/permission.ts';
import { RECEIPT } from '../merge/records.ts';
import { type Finding, RECEIPT_PREDICATE, type Receipt } from './predicate.ts';

const MAX_RECEIPT_MEGABYTES = 128;

export interface ShownReceipt {
  /** The key that the envelope names. Only `verifyReceipt` proves that it signed. */
  readonly keyId: string;
  readonly receipt: Receipt;
}

export interface ReceiptVerdict extends Partial<ShownReceipt> {
  readonly valid: boolean;
  readonly code: string;
  readonly message: string;
}

/** `source` is a file, or the place of an entry in the ledger. */
async function readEnvelope(source: string, env: Environment): Promise<string> {
  if (!/^\d{1,15}$/.test(source)) return readUserFile(source, MAX_RECEIPT_MEGABYTES);
  const ledger = await openExistingLedger(env);
  try {
    const entry = await ledger?.last(RECEIPT, { seq: Number(source) });
    if (entry) return envelopeText(entry.body.envelope);
  } finally {
    await ledger?.close();
  }
  throw new HeadlockError(
    `The ledger has no receipt at ${source}.`,
    'List them with: headlock ledger list --kind receipt',
  );
}

/** What a receipt says, unverified. `out` is a path at which to write its envelope. */
export async function showReceipt(source: string, env: Environment, out?: string): Promise<ShownReceipt> {
  const text = await readEnvelope(source, env);
  const opened = openStatement(RECEIPT_PREDICATE, text);
  if (!opened.ok)
    throw new HeadlockError(`The receipt ${source} ${opened.reason}.`, 'Check that it is the right file.');
  if (out !== undefined) await writeUserFile(out, text);
  return { keyId: opened.keyId, receipt: opened.statement.predicate };
}

/** Checks the signature against the caller's keys alone, then decides again on the evidence inside. */
export async function verifyReceipt(
  source: string,
  keyPaths: readonly string[],
  env: Environment,
): Promise<ReceiptVerdict> {
  if (keyPaths.length === 0)
    throw new HeadlockError(
      'Name the public key that you trust, with --key.',
      `If this machine signed with a key of its own, that is: --key ${ownKeyPath()}.pub`,
    );
  const keys = await loadPublicKeys(keyPaths);
  const verified = verifyStatement(RECEIPT_PREDICATE, await readEnvelope(source, env), keys);
  if (!verified.ok) return { valid: false, code: verified.code, message: `The receipt ${verified.reason}.` };
  const { predicate: receipt, subject } = verified.statement;
  const shown = { keyId: verified.keyId, receipt };
  const difference = await differenceOnReplay(receipt, subject);
  return difference
    ? { valid: false, code: 'replay-differs', message: `The signature holds, but ${difference}.`, ...shown }
    : { valid: true, code: 'verified', message: 'The signature holds, and deciding again gives the same.', ...shown };
}

/** Messages are left out: a later release may word the same finding better. */
function gistOf({ status, code, children = [] }: Finding): unknown {
  return [status, code, children.map(gistOf)];
}

async function differenceOnReplay(receipt: Receipt, subject: readonly Subject[]): Promise<string | null> {
  const judgement = await replay(receipt.saved);
  const { verdict, change, policy, results, decidedAt, retryAt } = judgement.decision;
  const [grant] = permissionOf(judgement, receipt.authorisedAt).grants;
  const byId = (findings: Receipt['decision']['results']): unknown =>
    Object.fromEntries(findings.map((finding) => [finding.id, gistOf(finding)]));
  const claims: Record<string, [stated: unknown, replayed: unknown]> = {
    head: [receipt.head, change.head],
    subject: [subject, commitSubjects(change.url, change.head)],
    base: [receipt.base.branch, change.base],
    policy: [receipt.policy, { commit: policy.commit, sha256: policy.sha256 }],
    mode: ['enforce', judgement.policy.mode],
    verdict: [receipt.decision.verdict, verdict],
    'time of decision': [receipt.decision.decidedAt, decidedAt],
    'result for some rule': [byId(receipt.decision.results), byId(results)],
    grant: [receipt.grant, grant && { id: grant.id, method: grant.method, until: grant.until }],
  };
  const differing = Object.entries(claims).find(([, [stated, replayed]]) => !isDeepStrictEqual(stated, replayed));
  if (differing) return `deciding again gives another ${differing[0]} than Headlock ${receipt.headlock} recorded`;
  return retryAt && !isAfter(retryAt, receipt.authorisedAt) ? `its decision had run out at ${retryAt}` : null;
}
