import { isDeepStrictEqual } from 'node:util';
import { Document, parse } from 'yaml';
import { formatKeyPath, type KeyPath } from '../../core/document/problems.ts';
import { readYaml } from '../../core/document/yaml.ts';
import { HeadlockError } from '../../core/errors.ts';
import type { Pin } from '../../core/policy/schema.ts';
import { setIn } from './edit.ts';
import type { EntryPins } from './pin-entries.ts';

/** The policy's text with the pins of one `extends` entry written in, and nothing else changed. */
export function withEntry(original: string, file: string, index: number, { basePolicy, catalogs }: EntryPins): string {
  let text = original;
  const expected = new Document(readYaml(text, file).data, { aliasDuplicateObjects: false });

  function set(path: KeyPath, value: unknown): void {
    if (expected.getIn(path) === value) return;
    expected.setIn(path, expected.createNode(value));
    text = setIn(text, path, value);
  }

  function setPin(list: KeyPath, at: number, pin: Pin): void {
    if (!expected.getIn(list)) set(list, [pin]);
    else if (!expected.hasIn([...list, at])) set([...list, at], pin);
    else for (const key of ['commit', 'sha256'] as const) set([...list, at, key], pin[key]);
  }

  setPin(['extends'], index, basePolicy);
  catalogs.forEach((pin, at) => setPin(['extends', index, 'catalogs'], at, pin));
  // An edit to an anchored value reaches its aliases too.
  if (isDeepStrictEqual(parse(text, { merge: true, maxAliasCount: -1, logLevel: 'silent' }), expected.toJS()))
    return text;
  throw new HeadlockError(
    `${file} is left as it was: ${formatKeyPath(['extends', index])} cannot be edited alone.`,
    'Write that entry out in full, with no anchor or alias.',
  );
}
