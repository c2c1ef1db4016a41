import canonicalize from 'canonicalize';
import { sha256 } from '../../core/digest.ts';

/** The SHA-256 of a JSON value in RFC 8785 form, so that key order and spacing do not change it. */
export function canonicalDigest(value: object): string {
  return sha256(canonicalize(value) ?? '');
}
