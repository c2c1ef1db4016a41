import { stringify } from 'yaml';

// Line separators, and the controls and marks that move a cursor or hide text. The library escapes only the ASCII ones.
const UNPRINTABLE = /[\x7f-\x9f\p{Zl}\p{Zp}\p{Bidi_Control}\u200b\ufeff]|##\[/gu;

/** Every text is in double quotes: no reader takes one for a date or a number, and any character can be escaped. */
export function gemaraYaml(artifact: object): string {
  const text = stringify(artifact, {
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    doubleQuotedAsJSON: true,
    aliasDuplicateObjects: false,
    lineWidth: 0,
  });
  return text.replace(
    UNPRINTABLE,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}${found.slice(1)}`,
  );
}
