// No failed, cut or partial answer, at any request of `merge` or `sweep`, gives a false merge or an unrecorded one.
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HeadlockError } from '../../src/index.ts';
import { readyChange } from '../support/judging.ts';
import { GRANT, grantingWorld, writerIn } from '../support/merging.ts';
import { FAULTS, tap, timeoutUnder } from '../worlds/tap.ts';
import { HARD_FAULTS, SOFT_FAULTS, withoutSizes } from './faults.ts';

const LOST_ANSWERS = { reset: FAULTS.reset, '502': FAULTS['502'], late: FAULTS['hang-after'] };
const POLICY = { grants: [{ ...GRANT, when: { 'only-paths': 'src/**' } }] };
const COMMANDS = {
  merge: async (writer, change) => [await writer.merge(change)],
  sweep: async (writer) => (await writer.sweep()).changes,
};

const keyOf = ({ method, path, body, headers }) =>
  [method, path, withoutSizes(body), headers.authorization, headers['private-token']].join(' ');

/** The same request can be sent at two steps, so a step is a request and how often it has been sent before. */
const stepsOf = (requests) =>
  requests.map((request, index) => ({
    key: keyOf(request),
    earlier: requests.slice(0, index).filter((other) => keyOf(other) === keyOf(request)).length,
  }));

/** Spoils one step, with its retries. */
const spoiling =
  ({ key, earlier }, fault) =>
  (wire) => {
    let seen = 0;
    wire.fail((request) => keyOf(request) === key && seen++ >= earlier, fault);
  };

/** A crash is thrown. A clear refusal is no result. */
async function run(command, { world, change }, arrange, fault) {
  const wire = await tap(world);
  arrange(wire);
  // In CI a sweep asks for no summaries. They are no evidence, so a merge may rightly go ahead without them.
  const writer = writerIn(world, { wire, env: { ...timeoutUnder(fault), CI: 'true' } });
  const results = await COMMANDS[command](writer, change)
    .catch((error) => (error instanceof HeadlockError ? [] : Promise.reject(error)))
    .finally(() => wire.stop());
  return { results, writer, requests: wire.requests, writes: wire.requests.filter(({ isWrite }) => isWrite) };
}

export function describeWriterFaultContract(name, startForge) {
  describe.each(Object.keys(COMMANDS))(`%s on a failing ${name}`, (command) => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    async function scene(mutate) {
      const world = await grantingWorld(forge, POLICY);
      const change = await readyChange(world);
      await mutate?.(change);
      return { world, change };
    }

    /** The cases in which a write was sent. None reaches the forge, so that one change serves them all. */
    async function writtenUnder(faults, shared, annotate) {
      const blocked = (arrange) => (wire) => {
        wire.fail(({ isWrite }) => isWrite, SOFT_FAULTS.forbidden);
        arrange(wire);
      };
      const { requests, writes } = await run(
        command,
        shared,
        blocked(() => {}),
      );
      const reads = stepsOf(requests.filter(({ number }) => number < (writes[0]?.number ?? Infinity)));
      const cases = reads.flatMap((step) => Object.keys(faults).map((fault) => ({ step, fault })));
      const written = await pLimit(12).map(cases, async ({ step, fault }) => {
        const spoiled = await run(command, shared, blocked(spoiling(step, faults[fault])), faults[fault]);
        return spoiled.writes.length > 0 ? [`${fault}: ${step.key.slice(0, 120)}`] : [];
      });
      await annotate(`${cases.length} cases`);
      return { unspoiled: writes.length, spoiled: written.flat() };
    }

    test('a change that is in order is not merged while any read fails', async ({ annotate }) => {
      const { unspoiled, spoiled } = await writtenUnder(HARD_FAULTS, await scene(), annotate);
      expect([unspoiled, spoiled]).toEqual([1, []]);
    });

    test.for([
      ['a red optional check', (change) => change.check('scan', 'failure')],
      [
        'a file that the grant does not cover',
        async (change) => {
          await change.push({ 'zz/deploy.sh': 'true\n' });
          await change.check('test', 'success');
          await change.review('alice', 'approve');
        },
      ],
    ])('no spoiled answer hides %s', async ([_flaw, mutate], { annotate }) => {
      expect(await writtenUnder({ ...SOFT_FAULTS, error: HARD_FAULTS.error }, await scene(mutate), annotate)).toEqual({
        unspoiled: 0,
        spoiled: [],
      });
    });

    test('whatever befalls the write and the reads after it, it is sent once, and what landed is on record', async ({
      annotate,
    }) => {
      const clean = await run(command, await scene(), () => {});
      const [write] = clean.writes;
      const faults = Object.entries({ ...HARD_FAULTS, ...SOFT_FAULTS, ...LOST_ANSWERS });
      const offsets = clean.requests
        .filter(({ number }) => number >= write.number)
        .map(({ number }) => number - write.number);
      const cases = offsets.flatMap((offset) => faults.map(([label, fault]) => ({ offset, label, fault })));
      await pLimit(4).map(cases, async ({ offset, label, fault }) => {
        const own = await scene();
        const arrange = (wire) => {
          const sent = () => wire.requests.find(({ isWrite }) => isWrite)?.number;
          const target = () => wire.requests[sent() + offset - 1];
          wire.fail((request) => target() !== undefined && keyOf(request) === keyOf(target()), fault);
        };
        let attempt;
        // On a slow machine a read can time out first, so that the write is never reached.
        for (let tries = 0; tries < 5 && !attempt?.writes.length; tries++)
          attempt = await run(command, own, arrange, fault);
        const { results, writer, writes } = attempt;
        const [isMerged, story] = [(await own.change.state()) === 'merged', await writer.story()];
        const isSaid = results.some(({ action }) => action === 'merged');
        // With no clear answer the intent stays open, for the next run to settle.
        const expected = isSaid
          ? [['intent', 'outcome merged', 'receipt']]
          : isMerged
            ? [['intent']]
            : [['intent'], ['intent', 'outcome refused']];
        expect({ writes: writes.length, isFalse: isSaid && !isMerged }, `${label} at +${offset}`).toEqual({
          writes: 1,
          isFalse: false,
        });
        expect(expected, `${label} at +${offset}`).toContainEqual(story);
      });
      await annotate(`${cases.length} cases`);
    });
  });
}
