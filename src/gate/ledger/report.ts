import { plainText } from '../../core/text/escape.ts';
import { countOf } from '../../core/text/phrases.ts';
import type { LedgerListing, Move } from './index.ts';
import type { KeyFiles } from '../../store/ledger-keys.ts';
import type { LedgerVerdict } from './verify.ts';
import type { Entry } from '../../store/ledger/entry.ts';
import { alignColumns, type Style } from '../../system/style.ts';

export function renderListing({ ledger, exists, entries, more }: LedgerListing, style: Style): string {
  if (!exists) return plainText(`There is no ledger at ${ledger} yet.`);
  if (entries.length === 0) return plainText(`No entry in ${ledger} matches.`);
  const rows = entries.map((entry) =>
    [String(entry.seq), entry.at.replace(/\.\d+Z$/, 'Z'), entry.kind, subjectOf(entry)].map(plainText),
  );
  const [heading = '', ...lines] = alignColumns([['SEQ', 'TIME', 'KIND', 'ABOUT'], ...rows]).map((row) =>
    row.join('  '),
  );
  const footer = more ? [style('dim', 'There are older entries: raise --limit.')] : [];
  return [style('bold', heading), ...lines, ...footer].join('\n');
}

export function renderEntry(entry: Entry, style: Style): string {
  const { seq, at, kind, key, prev, hash, body } = entry;
  const fields = Object.entries({ time: at, about: subjectOf(entry), ...(key && { key }), prev, hash });
  return [
    style('bold', plainText(`Entry ${seq}: ${kind}`)),
    ...alignColumns(fields).map(([name = '', value = '']) => `${style('dim', name)}  ${plainText(value)}`),
    '',
    ...JSON.stringify(body, null, 2).split('\n').map(plainText),
  ].join('\n');
}

export function renderVerdict({ ledger, head, fault, checkpoints, signedUpTo }: LedgerVerdict, style: Style): string {
  if (fault) {
    const next = fault.code.startsWith('checkpoint-')
      ? 'Give the checkpoint as it was issued, and the public key that signed it.'
      : 'Keep a copy of it as it is, and compare it with a backup or an earlier export.';
    return `${style('red', 'FAILED')}  ${plainText(ledger)}\n  ${plainText(fault.message)}\n  ${next}`;
  }
  const cover =
    checkpoints === 0
      ? 'No checkpoint was given, so an older copy or a chain rebuilt by hand would pass too.'
      : `Signed up to entry ${signedUpTo}, by ${countOf(checkpoints, 'checkpoint')}.`;
  return `${style('green', 'INTACT')}  ${plainText(ledger)}\n  ${entriesUpTo(head)}.\n  ${cover}`;
}

export function renderMove({ from, to, head }: Move): string {
  return [
    `Moved to ${to} and verified there: ${entriesUpTo(head)}.`,
    `Point HEADLOCK_LEDGER there. ${from} can still be read, and takes no more entries.`,
  ]
    .map(plainText)
    .join('\n');
}

export function renderKeyFiles({ id, privatePath, publicPath }: KeyFiles): string {
  return [
    `Key id       ${id}`,
    `Signing key  ${privatePath}`,
    `Public key   ${publicPath}`,
    'Set HEADLOCK_SIGNING_KEY to the signing key, and give the public key to whoever verifies.',
  ]
    .map(plainText)
    .join('\n');
}

function entriesUpTo({ seq, hash }: Move['head']): string {
  return `${countOf(seq, 'entry', 'entries')}, head ${plainText(hash)}`;
}

function subjectOf({ repo, number }: Pick<Entry, 'repo' | 'number'>): string {
  return number === null ? repo : `${repo}#${number}`;
}
