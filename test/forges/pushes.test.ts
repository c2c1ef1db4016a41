import { expect, test } from 'vitest';
import { withPushers } from '../../src/forges/pushes.ts';
import { parsePolicy } from '../../src/index.ts';
import { commit, evidenceWith } from '../support/evidence.ts';
import { CI, policyText } from '../support/judging.ts';

const { needs } = await parsePolicy(policyText([CI], { 'gate-editors': 'coder' }));
const { change } = evidenceWith({ change: { head: 'c' } });

test.each([
  ['each push brings the commits after its start', 'abc', ['coder - a', 'bob a b', 'coder b c'], 'coder bob coder'],
  ['a forced push does not take over what was there', 'abc', ['bob - a', 'coder x c'], 'bob coder coder'],
  ['a push that is not on record is nobody’s', 'abc', ['coder b c'], '? ? coder'],
  ['commits that do not end in the head are nobody’s', 'cba', ['coder - a', 'bob a c'], '? ? ?'],
])('%s', async (_name, shas, moves, expected) => {
  const pushes = moves.map((move) => move.split(' ')).map(([by, before, after]) => ({ by, before, after }));
  const commits = shas.split('').map((sha) => commit({ sha }));
  const marked = await withPushers(commits, change, needs, async () => pushes);
  expect(marked.map(({ pushedBy = '?' }) => pushedBy).join(' ')).toBe(expected);
});
