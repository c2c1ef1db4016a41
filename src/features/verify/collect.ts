// Finds signed verify results. The signature alone gives one its weight, so it does not matter who posted it.
import { HeadlockError } from '../../core/errors.ts';
import type { Facts } from '../../core/evidence/evidence.ts';
import type { SignedVerification } from './core/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { verified } from './core/rule/index.ts';
import { type Side, VERIFY_RESULT, type VerifyResult } from './core/verification/result.ts';
import type { Collectors } from '../../forges/forge.ts';
import type { Environment } from '../../forges/site.ts';
import { readUserFile } from '../../system/files.ts';
import { verifyStatement } from '../../store/signing/envelope.ts';
import { parsePublicKeys, publicPemOf } from '../../store/signing/keys.ts';
import { offered, type Sources } from '../../gate/collect/sources.ts';

const ENVELOPE = /\{"payloadType":"[^"]{1,100}","payload":"[^"]*","signatures":\[\{[^{}]{1,400}\}\]\}/g;
const MAX_FILE_MEGABYTES = 16;
const MAX_REFUSALS = 3;

type Found = Pick<SignedVerification, 'source' | 'postedAt'> & { readonly envelope: string };

export async function collectVerifications(
  { env, reading }: Sources,
  needs: Needs,
  fromForge: Collectors,
): Promise<Facts['verifications']> {
  const spellings = needs.usesOf(verified).flatMap(({ keys }) => keys);
  const keys = spellings.flatMap((spelling) => parsePublicKeys(publicPemOf(spelling), 'the policy'));
  const results: SignedVerification[] = [];
  const refused: string[] = [];
  for (const { envelope, ...place } of (await Promise.all([inComments(fromForge), inFile(env)])).flat()) {
    const checked = verifyStatement(VERIFY_RESULT, envelope, keys);
    if (checked.ok) {
      const key = spellings[keys.findIndex(({ id }) => id === checked.keyId)] ?? '';
      results.push({ ...place, key, ...claimsOf(checked.statement.predicate) });
    } else refused.push(`The envelope in ${place.source} ${checked.reason}.`);
  }
  const found = { results, refused: refused.slice(-MAX_REFUSALS) };
  const isVerified = results.some(({ head }) => head === reading.change.head);
  return isVerified ? { ...found, mergeBase: await offered(reading.mergeBase, 'the merge base')() } : found;
}

/** Comments are read even when a file is given, as one of them may hold a later denial. */
async function inComments({ comments }: Collectors): Promise<Found[]> {
  return (await offered(comments, 'comments')()).flatMap(({ author, at, editedAt, body }) =>
    (body.match(ENVELOPE) ?? []).map((envelope) => ({
      envelope,
      source: `a comment by ${author.login}`,
      postedAt: editedAt ?? at,
    })),
  );
}

/** One envelope a line, as `cat` joins them. Only the operator can name the file. */
async function inFile({ HEADLOCK_VERIFY_RESULT: path }: Environment): Promise<Found[]> {
  if (!path) return [];
  const lines = (await readUserFile(path, MAX_FILE_MEGABYTES)).split('\n').map((line) => line.trim());
  const damaged = lines.findIndex((line) => line.replace(ENVELOPE, '') !== '');
  if (damaged >= 0)
    throw new HeadlockError(
      `line ${damaged + 1} of the file in HEADLOCK_VERIFY_RESULT is not a whole envelope like result.dsse.json, and may have been a denial.`,
      'Write the file again.',
    );
  return lines.filter(Boolean).map((envelope) => ({ envelope, source: "the operator's file", postedAt: null }));
}

function commitOf({ kind, commit }: Side): Side['commit'] {
  return kind === 'revision' ? commit : null;
}

function claimsOf(result: VerifyResult): Omit<SignedVerification, 'source' | 'postedAt' | 'key'> {
  const { at, base, head, policy, verifier, trust, profile, verdict, reasons } = result;
  return {
    at,
    head: commitOf(head),
    base: commitOf(base),
    policy: policy.sha256,
    verifier: verifier.sha256,
    trust: trust?.sha256 ?? null,
    profile,
    verdict,
    reasons: [...new Set(reasons.map(({ code }) => code))],
  };
}
