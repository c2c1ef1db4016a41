/**
 * The kinds of finding, and the reasons for a status, that a report may name. Any other word from a verifier could
 * have come from the contents, so it is shown only if the pinned policy lists it.
 */
export const CODES = {
  'step-failed': 'A step exited with an error code.',
  'not-finished': 'The verification did not get this far.',
  'not-reported': 'No step reports this.',
  other: 'The verifier used a code that the policy does not list.',

  'no-notes': 'There are no notes.',
  'unreadable-note': 'A note is not UTF-8 text, or is too large.',
  'bad-front-matter': 'Front matter does not parse.',
  'duplicate-id': 'Two notes share an id.',
  'broken-link': 'A link leads nowhere.',
  'supersession-cycle': 'Notes supersede each other in a cycle.',
  contradiction: 'Two live notes give one fact different values.',

  'source-changed': 'A cited source no longer matches its digest.',
  'source-outside': 'A source that is cited by digest lies outside the folder.',
  'index-drift': 'The index disagrees with the notes.',
  'index-busy': 'The index has writes that are not yet in its file.',
  'index-absent': 'There is no index to drift.',

  'no-receipts': 'Nothing has been sealed.',
  'broken-chain': 'The receipts do not form a chain.',
  unsealed: 'The notes have changed since the last receipt.',
  'no-base': 'No base was given.',
  'history-rewritten': 'The receipts do not continue the history that was recorded.',
  'base-not-covered': 'No receipt since the baseline records the base.',

  'no-trust': 'The caller gave no trust file.',
  'bad-trust': 'The trust file is not valid.',
  'trust-expired': 'The trust file has expired.',
  'untrusted-key': 'A signature is by a key that is not trusted for that role, or not pinned.',
  'revoked-key': 'A signature is by a revoked key.',
  'bad-signature': 'A signature does not match what it should cover.',
  'no-witness': 'The caller gave no witness file.',
  'witness-behind': 'The witness has not seen the latest receipts.',
} as const;
export type Code = keyof typeof CODES;

export function isKnownCode(code: string): code is Code {
  return Object.hasOwn(CODES, code);
}
