import { sign, verify } from 'node:crypto';
import * as z from 'zod';
import { plainText } from '../../core/text/escape.ts';
import { truncated } from '../../core/text/phrases.ts';
import { parseJson } from './json.ts';
import type { PublicKey, SigningKey } from './keys.ts';
import {
  isNewerType,
  type PredicateKind,
  predicateTypeOf,
  STATEMENT_TYPE,
  Statement,
  type Subject,
} from './statement.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';

// Decoders accept many encodings of the same bytes, so all but one are refused.
const Base64 = z.string().refine((text) => Buffer.from(text, 'base64').toString('base64') === text);

/** A DSSE envelope with one signature. A countersignature is a statement of its own. */
export const Envelope = z.strictObject({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: Base64,
  signatures: z.tuple([z.strictObject({ keyid: z.string(), sig: Base64 })]),
});
export type Envelope = z.infer<typeof Envelope>;

export interface EnvelopeFault {
  readonly ok: false;
  readonly code: 'malformed' | 'untrusted-key' | 'bad-signature' | 'wrong-type' | 'newer-version';
  /** A clause that follows the envelope's name, such as "has been altered". */
  readonly reason: string;
}

export type Verified<Predicate> =
  { readonly ok: true; readonly keyId: string; readonly statement: Statement<Predicate> } | EnvelopeFault;

const MALFORMED = refuse('malformed', 'is not a well-formed DSSE envelope');
const PADDED = refuse('malformed', 'has gained a byte-order mark, a blank line or a space: save its one line alone');
const REFORMATTED = refuse(
  'malformed',
  'has been reformatted: it was issued as one line of JSON, as `jq -c` prints it',
);

export function signStatement<Predicate>(
  kind: PredicateKind<Predicate>,
  subject: readonly Subject[],
  predicate: Predicate,
  key: SigningKey,
): Envelope {
  const statement: Statement = { _type: STATEMENT_TYPE, subject, predicateType: predicateTypeOf(kind), predicate };
  const payload = Buffer.from(JSON.stringify(statement));
  const sig = sign(null, signedBytes(payload), key.privateKey).toString('base64');
  return { payloadType: PAYLOAD_TYPE, payload: payload.toString('base64'), signatures: [{ keyid: key.id, sig }] };
}

/** The canonical text of an envelope, as a file or one line of a file. */
export function envelopeText(envelope: Envelope): string {
  return `${JSON.stringify(Envelope.parse(envelope))}\n`;
}

/** Trusts only `keys`. Text must equal `envelopeText`'s, except for its line ending. */
export function verifyStatement<Predicate>(
  kind: PredicateKind<Predicate>,
  given: Envelope | string,
  keys: readonly PublicKey[],
): Verified<Predicate> {
  const { data: envelope } = Envelope.safeParse(typeof given === 'string' ? parseJson(given.trim()) : given);
  if (!envelope) return MALFORMED;
  if (typeof given === 'string' && `${given.replace(/\r?\n$/, '')}\n` !== envelopeText(envelope))
    return `${given.trim()}\n` === envelopeText(envelope) ? PADDED : REFORMATTED;

  const [{ keyid, sig }] = envelope.signatures;
  const key = keys.find(({ id }) => id === keyid);
  if (!key) return refuse('untrusted-key', `names the key ${shown(keyid)}, which is not among the trusted keys`);
  const payload = Buffer.from(envelope.payload, 'base64');
  if (!verify(null, signedBytes(payload), key.publicKey, Buffer.from(sig, 'base64')))
    return refuse('bad-signature', 'has been altered: its signature does not match');
  return readStatement(kind, payload, key.id);
}

/** What an envelope says, with no check of who said it. */
export function openStatement<Predicate>(kind: PredicateKind<Predicate>, text: string): Verified<Predicate> {
  const { data: envelope } = Envelope.safeParse(parseJson(text.trim()));
  if (!envelope) return MALFORMED;
  return readStatement(kind, Buffer.from(envelope.payload, 'base64'), envelope.signatures[0].keyid);
}

function readStatement<Predicate>(kind: PredicateKind<Predicate>, payload: Buffer, keyId: string): Verified<Predicate> {
  const { data: statement } = Statement.safeParse(parseJson(payload.toString()));
  if (!statement) return refuse('malformed', 'holds no in-toto v1 statement');
  const type = statement.predicateType;
  if (isNewerType(type, kind)) return refuse('newer-version', `is ${shown(type)}, which needs a newer Headlock`);
  if (type !== predicateTypeOf(kind)) return refuse('wrong-type', `is ${shown(type)}, not ${predicateTypeOf(kind)}`);
  const predicate = kind.schema.safeParse(statement.predicate);
  if (!predicate.success) return refuse('malformed', `is signed, but is not a valid ${kind.name}`);
  return { ok: true, keyId, statement: { ...statement, predicate: predicate.data } };
}

/** DSSE's pre-authentication encoding, which binds the payload to its type. */
function signedBytes(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

function shown(text: string): string {
  return plainText(truncated(text, 80));
}

function refuse(code: EnvelopeFault['code'], reason: string): EnvelopeFault {
  return { ok: false, code, reason };
}
