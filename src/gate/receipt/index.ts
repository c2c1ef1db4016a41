// Reading a receipt, and proving it offline.
import type { Verdict } from '../../core/decide.ts';
import { HeadlockError } from '../../core/errors.ts';
import { RULES_VERSION } from '../../core/rules-version.ts';
import type { Environment } from '../../forges/site.ts';
import { openExistingLedger } from '../../store/ledger/open.ts';
import { readUserFile, writeUserFile } from '../../system/files.ts';
import { envelopeText, openStatement, verifyStatement } from '../../store/signing/envelope.ts';
import type { Judgement } from '../check/judgement.ts';
import { replay } from '../check/replay.ts';
import { loadPublicKeys, ownKeyPath } from '../../store/ledger-keys.ts';
import { permissionOf } from '../merge/permission.ts';
import { RECEIPT } from '../merge/records.ts';
import { contradictionIn, differenceOnReplay } from './claims.ts';
import { RECEIPT_PREDICATE, type Receipt } from './predicate.ts';

const MAX_RECEIPT_MEGABYTES = 128;

export interface ShownReceipt {
  /** The key that the envelope names. Only `verifyReceipt` proves that it signed. */
  readonly keyId: string;
  readonly receipt: Receipt;
}

/** What today's rules make of a receipt's evidence. */
interface TodaysFinding {
  readonly rulesVersion: number;
  readonly verdict: Verdict;
  readonly grant: string | null;
  /** Why they would not merge it. Null if they would. */
  readonly reason: string | null;
}

export interface ReceiptVerdict extends Partial<ShownReceipt> {
  readonly valid: boolean;
  readonly code: string;
  readonly message: string;
  /** Set for a receipt that earlier rules decided. */
  readonly today?: TodaysFinding;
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

/**
 * Checks the signature against the caller's keys alone, then decides again on the evidence inside. Earlier rules are
 * not kept, so a receipt of theirs must only agree with itself.
 */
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
  if (receipt.rulesVersion > RULES_VERSION) {
    const message = `The signature is valid, but version ${receipt.rulesVersion} of the rules decided it, and this Headlock has version ${RULES_VERSION}. Upgrade Headlock.`;
    return { valid: false, code: 'newer-version', message, ...shown };
  }
  const judgement = await replay(receipt.saved);
  const isCurrent = receipt.rulesVersion === RULES_VERSION;
  const fault =
    contradictionIn(receipt, subject, judgement) ?? (isCurrent ? differenceOnReplay(receipt, judgement) : null);
  if (fault)
    return { valid: false, code: 'replay-differs', message: `The signature is valid, but ${fault}.`, ...shown };
  if (isCurrent)
    return {
      valid: true,
      code: 'verified',
      message: 'The signature is valid, and deciding again gives the same result.',
      ...shown,
    };
  const today = todaysFinding(judgement, receipt);
  const message = `The signature is valid, and the receipt agrees with itself. It was decided under earlier rules (version ${receipt.rulesVersion}). Today's rules (version ${RULES_VERSION}) give ${today.verdict}${today.reason ? `: ${today.reason}` : '.'}`;
  return { valid: true, code: 'verified', message, today, ...shown };
}

function todaysFinding(judgement: Judgement, { authorisedAt }: Receipt): TodaysFinding {
  const { grants, outcome } = permissionOf(judgement, authorisedAt);
  return {
    rulesVersion: RULES_VERSION,
    verdict: judgement.decision.verdict,
    grant: grants[0]?.id ?? null,
    reason: grants.length > 0 ? null : outcome.message,
  };
}
