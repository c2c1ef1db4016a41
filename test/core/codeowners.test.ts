import { expect, test } from 'vitest';
import { ownersNamedIn, parseCodeowners } from '../../src/core/rules/approvals/codeowners.ts';

test.for([
  ['[Docs][2] @acme/docs', 2],
  ['[Docs][2]@acme/docs', 2],
  ['[Docs]@acme/docs', 1],
  ['[Docs][ 2 ] @acme/docs', 2],
  ['[Docs][] @acme/docs', 1],
  ['[Docs][many] @acme/docs', 1],
] as const)('on GitLab, %s starts a section', ([header, count]) => {
  const text = `* @all\n${header}\ndocs/\n`;
  const ownersOf = parseCodeowners(text, 'sections', () => () => false);
  expect(ownersOf('docs/a.md')).toMatchObject([{ owners: ['@all'] }, { owners: ['@acme/docs'], count }]);
  expect(ownersNamedIn(text)).toEqual(['@all', '@acme/docs']);
});
