// Text that others write must never crash the core, and never buy its writer a better verdict.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bumpsIn } from '../../src/core/rules/dependencies/bumps.ts';
import { parseRemote } from '../../src/forges/urls.ts';
import { decide, HeadlockError, parsePolicy } from '../../src/index.ts';
import { commit, evidenceWith, file, minute, user } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';

const textOf = (pieces, maxLength = 20) => fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });
const judge = async (rule) => {
  const policy = await parsePolicy(policyText([{ id: 'rule', ...rule }]));
  return (facts) => decide(policy, evidenceWith(facts), minute(10)).verdict;
};

const SYNTAX = [...Array.from('ab/*?[]()^$!#|.\\ \t\n\r\0😀'), '**', '[2]', ' @bob', ' @a/b', '\r\n', '\uFEFF'];
const NAME = textOf([...Array.from('ab./*[]!#\\ \n\r😀'), '@alice', 'docs'], 8).map((name) => `x${name}x`);

test.each([
  ['github', '/auth/ @bob'],
  ['gitlab', '/auth/ @bob'],
  ['gitea', 'auth/.* @bob'],
])('on %s, any CODEOWNERS gives a verdict, and no file name escapes its folder', async (forge, line) => {
  const verdictOn = await judge({ approvals: { from: 'codeowners' } });
  const verdicts = new Set();
  fc.assert(
    fc.property(textOf(SYNTAX), NAME, (codeowners, name) => {
      verdicts.add(verdictOn({ change: { forge }, codeowners, files: [file('a/b'), file(name)] }));
      expect(verdictOn({ change: { forge }, codeowners: line, files: [file(`auth/${name}`)] })).toBe('wait');
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(verdicts).toEqual(new Set(['allow', 'wait', 'hold']));
});

test('no file name moves a file out of a guarded folder, or into a safe one', async () => {
  const guarded = await judge({ when: { paths: 'auth' }, approvals: { count: 2 } });
  const safe = await judge({ change: { 'only-paths': ['docs/**', '*.md'] } });
  fc.assert(
    fc.property(NAME, (name) => {
      expect(guarded({ files: [file(`auth/${name}`)] })).toBe('wait');
      expect(safe({ files: [file(`src/${name}/docs/a.md`)] })).toBe('hold');
    }),
    { seed: 2, numRuns: 500 },
  );
});

const NOTES = [
  ...Array.from('\n\n|`[]() '),
  'Bumps a from 1.0.0 to 1.0.1.',
  'Updates `a` from 2.0.0 to 2.0.1',
  '- dependency-name: a',
  '  update-type: version-update:semver-patch',
  '| datasource | package | from | to |\n| - | - | - | - |\n',
  '| npm | a | 1.0.0 | 1.0.1 |',
];

test('no title and no text around a major bump makes it pass for a small one', async () => {
  const verdictOn = await judge({ dependencies: { by: 'dependabot[bot]', 'max-bump': 'minor' } });
  const bot = 'dependabot[bot]';
  const bumping = (message, title) =>
    verdictOn({
      change: { author: user(bot), title },
      commits: [commit({ author: bot, signedBy: bot, writers: [bot], message })],
      reviews: [],
    });
  expect(bumping('Bumps a from 1.0.0 to 1.0.1.', 'Bump a')).toBe('allow');
  fc.assert(
    fc.property(textOf(NOTES), textOf(NOTES), (before, after) => {
      expect(bumping(`${before}\nBumps a from 1.0.0 to 2.0.0.\n${after}`, before)).toBe('wait');
      expect(bumping('Update a', before)).toBe('wait');
    }),
    { seed: 3, numRuns: 500 },
  );
});

test('a long message of near misses comes to an end', () => {
  for (const piece of ['Bumps [', 'Bumps a from ', '| datasource  ', '- dependency-name: '])
    expect(bumpsIn(`${piece.repeat(20_000)}\n`.repeat(3))).toMatchObject([{ size: null }]);
});

test('any remote gives a repository on a host that it names, or a clear error', () => {
  const start = fc.constantFrom('git@', 'ssh://', 'ssh://git@', 'https://', 'file://', '', '../');
  const rest = textOf(['github.com', 'github.com:a/b', 'github.com/a/b', ...Array.from('a/:@#?\\\n'), '22', '..'], 4);
  let found = 0;
  fc.assert(
    fc.property(start, rest, (...parts) => {
      let site;
      try {
        site = parseRemote(parts.join(''), {});
      } catch (error) {
        return error instanceof HeadlockError;
      }
      found++;
      return /^https:\/\/github\.com [\w.-]+\/[\w.-]+$/.test(`${site.baseUrl} ${site.repo}`);
    }),
    { seed: 4, numRuns: 3000 },
  );
  expect(found).toBeGreaterThan(20);
});
