import { HeadlockError } from '../../../core/errors.ts';
import { readUserFile } from '../../../system/files.ts';
import {
  type DimensionResult,
  type Assessments,
  because,
  type NoteFinding,
  failing,
  faultAt,
  PASS,
} from './finding.ts';
import { MAX_DOCUMENT_MEGABYTES, readState, stateOf } from './folder.ts';
import { type Log, passesThrough, placeOf, readLog, sinceBaseline } from './receipts.ts';
import { checkSignature, readTrust, type TrustFile } from './trust.ts';

/** What the caller vouches for. Nothing here is ever taken from the folder or from a receipt. */
export interface Vouched {
  readonly base?: string | undefined;
  readonly trust?: string | undefined;
  readonly witness?: string | undefined;
  readonly keyPins: readonly string[];
}

type History = Omit<Assessments, 'deterministic' | 'source-drift'>;

/** `state` is the digest of the notes in `root` as they are now. */
export async function checkHistory(log: Log, state: string, vouched: Vouched, root: string): Promise<History> {
  const { trust, freshness } = await loadTrust(vouched.trust);
  const unchecked = uncheckable(log);
  const untrusted = because('missing', freshness.findings[0]?.code ?? 'no-trust');
  const sealed = log.receipts.at(-1)?.content.to === state ? PASS : because('partial', 'unsealed');
  // A good signature is only part of an answer if the notes have moved on, or if its key may since have been revoked.
  const signed = freshness.status === 'pass' ? sealed : because('partial', 'trust-expired');
  const base = vouched.base === undefined ? null : await readBase(vouched.base, root, log, state);

  const witness = async (): Promise<DimensionResult> => {
    if (vouched.witness === undefined) return because('missing', 'no-witness');
    return trust ? checkWitness(log, vouched.witness, trust, vouched.keyPins, signed) : untrusted;
  };
  return {
    receipts: log.broken ? faultAt(log.broken.place, 'broken-chain', log.broken.message) : (unchecked ?? sealed),
    'transition-range': base ? checkRange(base, log, sealed) : because('skip', 'no-base'),
    identity: unchecked ?? (trust ? failing(signatureFaults(log, trust, vouched.keyPins), signed) : untrusted),
    'trust-freshness': freshness,
    witness: await witness(),
  };
}

interface Base {
  readonly log: Log;
  readonly state: () => string;
}

async function readBase(base: string, root: string, log: Log, state: string): Promise<Base> {
  return base === root ? { log, state: () => state } : { log: await readLog(base), state: () => readState(base) };
}

function uncheckable({ receipts, broken }: Log): DimensionResult | null {
  if (broken) return because('skip', 'broken-chain');
  return receipts.length === 0 ? because('skip', 'no-receipts') : null;
}

async function loadTrust(path: string | undefined): Promise<{ trust: TrustFile | null; freshness: DimensionResult }> {
  if (path === undefined) return { trust: null, freshness: because('missing', 'no-trust') };
  const place = { path, line: 1 };
  try {
    const trust = await readTrust(path);
    const expired = faultAt(
      place,
      'trust-expired',
      `The trust file expired on ${trust.expires}. Review its keys, and renew it.`,
    );
    return { trust, freshness: Date.now() < Date.parse(trust.expires) ? PASS : expired };
  } catch (error) {
    if (!(error instanceof HeadlockError)) throw error;
    return { trust: null, freshness: faultAt(place, 'bad-trust', error.message.replaceAll('\n', ' ')) };
  }
}

function checkRange(base: Base, log: Log, sealed: DimensionResult): DimensionResult {
  const baseEnd = base.log.receipts.at(-1);
  if (baseEnd && !base.log.broken && !passesThrough(log, baseEnd)) {
    const message = `The base's ${baseEnd.seq} receipts are not the start of these. Receipts may only be added.`;
    return faultAt(placeOf(Math.min(baseEnd.seq, log.receipts.length + 1)), 'history-rewritten', message);
  }
  const unchecked = uncheckable(log) ?? (base.log.broken && because('partial', 'broken-chain'));
  if (unchecked) return unchecked;
  const baseState = base.state();
  const isRecorded = sinceBaseline(log).some(
    ({ seq, content }) => seq >= (baseEnd?.seq ?? 0) && content.to === baseState,
  );
  // Before a first note there is nothing that a baseline could leave out.
  const wasEmpty = !baseEnd && baseState === stateOf([]);
  return isRecorded || wasEmpty ? sealed : because('partial', 'base-not-covered');
}

function signatureFaults(log: Log, trust: TrustFile, pins: readonly string[]): NoteFinding[] {
  return sinceBaseline(log).flatMap(({ seq, hash, signature }): NoteFinding[] => {
    const signed = checkSignature('signer', signature, trust, pins);
    if ('head' in signed && signed.head.hash === hash) return [];
    const fault =
      'head' in signed
        ? ({ code: 'bad-signature', message: 'The signature is for another receipt.' } as const)
        : signed;
    return [{ ...placeOf(seq), ...fault, key: hash }];
  });
}

async function checkWitness(
  log: Log,
  path: string,
  trust: TrustFile,
  pins: readonly string[],
  signed: DimensionResult,
): Promise<DimensionResult> {
  const place = { path, line: 1 };
  const seen = checkSignature('witness', await readUserFile(path, MAX_DOCUMENT_MEGABYTES), trust, pins);
  if (!('head' in seen)) return faultAt(place, seen.code, seen.message);
  if (!passesThrough(log, seen.head))
    return faultAt(
      place,
      'history-rewritten',
      `The witness saw a receipt ${seen.head.seq} that is not in this history.`,
    );
  return uncheckable(log) ?? (seen.head.seq === log.receipts.length ? signed : because('partial', 'witness-behind'));
}
