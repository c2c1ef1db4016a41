import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeBranch } from '../../src/features/branches/core/state.ts';
import { observed, unobserved } from '../../src/index.ts';
import { H1, H2 } from '../support/evidence.ts';

const LOST = unobserved('the read failed');
const change = (fields = {}) => ({
  number: 7,
  url: '/7',
  state: 'merged',
  draft: false,
  head: H1,
  from: 'fix',
  into: 'main',
  ...fields,
});
const compared = (relation, commits = [], isCut = false) => observed({ relation, commits, isCut });
const commit = (sha, ...parents) => ({ sha, parents, title: sha });

/** A squashed branch, with one fact altered. */
const judge = (facts) =>
  judgeBranch({
    name: 'fix',
    defaultBranch: 'main',
    tip: observed(H1),
    isProtected: observed(false),
    changes: observed([change()]),
    open: observed([]),
    comparison: compared('diverged'),
    ...facts,
  });

test.each([
  ['unobserved', LOST, 'unobserved', false],
  ['the merged head', observed(H1), 'integrated', true],
  ['moved', observed(H2), 'moved-after-merge', false],
])('after a merge, with the tip %s', (_case, tip, state, deletable) => {
  expect(judge({ tip })).toMatchObject({ state, deletable });
});

test.each([
  [{ name: 'main', comparison: compared('contained') }, 'protected'],
  [{ isProtected: observed(true) }, 'protected'],
  [{ open: observed([change({ url: '/8', state: 'open', from: 'next', into: 'fix' })]) }, 'protected'],
  [{ changes: observed([change({ from: 'other' })]) }, 'orphan'],
  [{ changes: observed([change({ state: 'closed' })]) }, 'closed-unmerged'],
  [{ changes: observed([change({ into: 'release' })]) }, 'unobserved'],
])('near miss %# is kept', (facts, state) => {
  expect(judge(facts)).toMatchObject({ state, deletable: false });
});

test('an active branch has its oddities noted', () => {
  const open = observed([
    change({ state: 'open', draft: true }),
    change({ number: 8, url: '/8', state: 'open', head: H2 }),
  ]);
  expect(judge({ open }).reason).toBe('#7 and #8 are open. #7 is a draft. The head of #8 is 2222222, not the tip.');
});

test('stranded commits are those that the merged head lacks, in whatever order they were made', () => {
  const commits = [commit('a'), commit('side', 'a'), commit(H1, 'a'), commit(H2, H1, 'side')];
  const { stranded } = judge({ tip: observed(H2), comparison: compared('diverged', commits) });
  expect(stranded.map(({ sha }) => sha)).toEqual(['side', H2]);
  expect(judge({ tip: observed(H2), comparison: compared('ahead', [commit(H2)], true) }).reason).toContain(
    'at least 1',
  );
});

test('losing any fact leaves no branch deletable', () => {
  const name = fc.constantFrom('fix', 'main', null);
  const state = fc.constantFrom('open', 'closed', 'merged');
  const changes = fc.array(
    fc.record({ state, from: name, into: name, head: fc.constantFrom(H1, H2, null) }).map(change),
    { maxLength: 2 },
  );
  const relation = fc.constantFrom('contained', 'ahead', 'diverged');
  const lost = fc.constantFrom('tip', 'isProtected', 'changes', 'open', 'comparison');
  fc.assert(
    fc.property(changes, relation, lost, (own, stance, part) => {
      expect(judge({ changes: observed(own), comparison: compared(stance), [part]: LOST }).deletable).toBe(false);
    }),
    { seed: 1 },
  );
});
