import fc from 'fast-check';
import { expect, test } from 'vitest';
import { randomFrom } from '../../bench/measure.ts';
import { meanCost, simulatedQueue } from './simulation.ts';

test('50 good pull requests land in one round', () => {
  expect(meanCost(randomFrom(1), { bad: 0, draws: 1 })).toEqual({ rounds: 1, runs: 5 });
});

test('50 with 2 bad land in a mean of at most 6.5 rounds and 27 runs', () => {
  const { rounds, runs } = meanCost(randomFrom(1), { draws: 500 });
  expect(rounds).toBeLessThanOrEqual(6.5);
  expect(runs).toBeLessThanOrEqual(27);
});

test('a newcomer spoils no run, unless it has priority', () => {
  const queue = simulatedQueue(3, { parallel: 1 });
  const tested = () => (queue.advance(), queue.branches.map(({ tree }) => tree.join()));
  queue.pulls[0].state = 'held';
  expect(tested()).toEqual(['2,3']);
  queue.pulls[0].state = 'ready';
  expect(tested()).toEqual(['2,3']);
  queue.pulls[0].priority = 1;
  expect(tested()).toEqual(['1,2,3']);
});

test('on a red base, the fix lands although a bad pull request is ahead of it', () => {
  const isBroken = (tree) => !tree.includes('4') || tree.includes('2');
  const { pulls } = simulatedQueue(5, { isBroken, parallel: 2 }).settle();
  expect(pulls.map(({ state }) => state)).toEqual(['merged', 'out', 'merged', 'merged', 'merged']);
});

const COUNT = 10;
const pull = fc.nat(COUNT - 1);
const event = fc.record({
  kind: fc.constantFrom('push', 'hold', 'release', 'merge by hand', 'priority', 'kill', 'nothing'),
  pull,
  /** How many of the writer's merges come first. Null: it happens between its runs. */
  afterMerges: fc.option(fc.nat(3), { freq: 3 }),
  fates: fc.array(fc.constantFrom('true', 'true', 'true', 'flaky', 'slow'), { minLength: 1, maxLength: 6 }),
});
const story = fc.record({
  parallel: fc.integer({ min: 1, max: 5 }),
  bad: fc.uniqueArray(pull, { maxLength: 2 }),
  pair: fc.uniqueArray(pull, { minLength: 2, maxLength: 2 }),
  events: fc.array(event, { maxLength: 12, size: 'max' }),
});

test('whatever happens, no landing ends on an untested tree without the alarm, and no good pull request is stranded', () => {
  const seen = { alarms: 0, unfinished: 0, kills: 0 };
  const property = fc.property(story, ({ parallel, bad, pair, events }) => {
    const holds = (tree, index) => tree.some((head) => Number.parseInt(head, 10) === index + 1);
    const isBroken = (tree) => bad.some((index) => holds(tree, index)) || pair.every((index) => holds(tree, index));
    const queue = simulatedQueue(COUNT, { parallel, isBroken });
    const unlucky = new Set<string>();

    function happen({ kind, pull: index }) {
      const target = queue.pulls[index];
      if (target.state === 'merged') return;
      if (kind === 'push') Object.assign(target, { head: `${target.head}+`, state: 'ready' });
      if (kind === 'hold' && target.state === 'ready') target.state = 'held';
      if (kind === 'release' && target.state === 'held') target.state = 'ready';
      if (kind === 'priority') target.priority++;
      if (kind === 'merge by hand') [target.state, queue.base] = ['merged', [...queue.base, target.head]];
    }
    for (const each of events) {
      let [merges, runs] = [0, 0];
      if (each.afterMerges === null) happen(each);
      queue.beforeMerge = () => {
        if (merges++ !== each.afterMerges) return false;
        happen(each);
        seen.kills += Number(each.kind === 'kill');
        return each.kind === 'kill';
      };
      queue.advance();
      seen.unfinished += queue.branches.filter(({ kind }) => kind === 'unfinished').length;
      queue.runCi(({ kind, members }) => {
        const fate = each.fates[runs++ % each.fates.length];
        // Nothing tells two failures in a row from a true one.
        if (fate === 'flaky' && kind === 'retry') unlucky.add(members[0].head);
        return fate;
      });
    }
    queue.beforeMerge = () => false;
    queue.settle(100);

    seen.alarms += Number(queue.isAlarmed);
    if (queue.isAlarmed) return;
    expect(queue.untested).toBeNull();
    // Only a person can have broken the base, and then nothing is good with it.
    if (isBroken(queue.base)) return;
    const left = queue.pulls.filter(({ state, head }) => ['ready', 'out'].includes(state) && !unlucky.has(head));
    expect(left.filter(({ head }) => !isBroken([...queue.base, head]))).toEqual([]);
    expect(queue.branches).toEqual([]);
  });
  fc.assert(property, { seed: 17, numRuns: 1500 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});
