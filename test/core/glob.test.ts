import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { globs, pathGlobs, starGlob } from '../../src/core/text/glob.ts';

const joined = (parts, separator, maxLength) =>
  fc.array(parts, { minLength: 1, maxLength }).map((list) => list.join(separator));
const isOrdinary = (path) => !path.split('/').some((segment) => /^\.{1,2}$/.test(segment));

test('agrees with picomatch', () => {
  const segment = joined(fc.constantFrom('a', 'b', '.a', '*', '?', '[ab]', '{a,b}'), '', 3).filter(
    (text) => !text.includes('**'),
  );
  // picomatch lets a trailing ** match the folder itself, which no changed file can be.
  const glob = joined(fc.oneof(segment, fc.constant('**')), '/', 4).filter((text) => !text.endsWith('**'));
  const path = joined(joined(fc.constantFrom('a', 'b', '.'), '', 3), '/', 4).filter(isOrdinary);
  let matched = 0;
  fc.assert(
    fc.property(glob, path, (pattern, name) => {
      const expected = picomatch.isMatch(name, pattern, { dot: true });
      matched += Number(expected);
      expect(globs([pattern])(name)).toBe(expected);
    }),
    { seed: 1, numRuns: 10_000 },
  );
  expect(matched).toBeGreaterThan(300);
});

test.each([
  ['docs/**', 'docs/a/.b', true],
  ['docs/**', 'docs', false],
  ['docs/**', 'docs/line\nbreak', true],
  ['*.md', 'docs/a.md', false],
  ['auth', 'auth/key.ts', true],
  ['auth', 'authors/a', false],
  ['/auth/', 'auth/a/b', true],
  ['./a.md', 'a.md', true],
  ['app/[id]/*.tsx', 'app/[id]/page.tsx', true],
  ['**/*.[ch]', 'a/b.h', true],
  ['[!a]*', 'ab', false],
  ['a+(b)$/é😀?', 'a+(b)$/é😀😀', true],
  ['!docs/**', 'src/a', true],
])('the path glob %j on %j is %s', (pattern, path, expected) => expect(pathGlobs([pattern])(path)).toBe(expected));

test("in a check's name only * is special", () => {
  expect(['t [x] / a?', 't x / a?', 't [x] / ab'].map(starGlob('t [x]*?'))).toEqual([true, false, false]);
});

test('patterns that make others backtrack for ever come to an end', () => {
  expect(globs([`${'*a'.repeat(40)}b`])(`b${'a'.repeat(4000)}`)).toBe(false);
  expect(globs([`${'**/a/'.repeat(40)}b`])(`b/${'a/'.repeat(2000)}c`)).toBe(false);
});

test('no text makes it throw', () => {
  const text = fc.string({ unit: fc.constantFrom(...Array.from('ab/*?[]{}!,\\-^.\n😀')) });
  fc.assert(
    fc.property(text, text, (pattern, path) => typeof pathGlobs([pattern])(path) === 'boolean'),
    { seed: 2, numRuns: 5000 },
  );
});
