// No failed, cut or partial answer, at any request, gives `allow`.
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check, HeadlockError } from '../../src/index.ts';
import { APPROVED, CI, readyChange, worldWith } from '../support/judging.ts';
import { FAULTS, rateLimit, respond, tap, timeoutUnder } from '../worlds/tap.ts';

const NOTES = 'Keep changes small.\nRun the tests.\nExplain why.\nAsk when unsure.\n';
export const HARD_FAULTS = {
  refused: FAULTS.refused,
  error: FAULTS['500'],
  limit: rateLimit({ seconds: 600 }),
  cut: FAULTS.cut,
  html: FAULTS.html,
  hang: FAULTS.hang,
};
/** These can pass for an honest answer, so they are tried on changes that must hold. */
export const SOFT_FAULTS = {
  dropped: FAULTS['drop-element'],
  partial: FAULTS.partial,
  forbidden: respond(403, { message: 'Forbidden' }),
  missing: respond(404, { message: 'Not Found' }),
};

/** A query that is asked again in a smaller size is the same read. */
export const withoutSizes = (body) => body.replaceAll(/first: \d+/g, 'first');
const keyOf = ({ method, path, body }) => `${method} ${path} ${withoutSizes(body)}`;

/** The verdict through a tap, or `error` for a clear refusal. A crash is thrown. */
export async function verdictThrough(world, change, arrange, fault?) {
  const wire = await tap(world);
  arrange(wire);
  const env = { ...wire.env, ...timeoutUnder(fault) };
  const verdict = await check(wire.url(change.url), { env })
    .then(({ verdict }) => verdict)
    .catch((error) => (error instanceof HeadlockError ? 'error' : Promise.reject(error)))
    .finally(() => wire.stop());
  return { verdict, requests: wire.requests };
}

async function allowedUnder(faults, world, change, annotate) {
  const { requests } = await verdictThrough(world, change, () => {});
  const cases = [...new Set(requests.map(keyOf))].flatMap((key) =>
    Object.keys(faults).map((fault) => ({ key, fault })),
  );
  const verdicts = await pLimit(24).map(cases, async ({ key, fault }) => {
    const mutate = (wire) => wire.fail((request) => keyOf(request) === key, faults[fault]);
    return (await verdictThrough(world, change, mutate, faults[fault])).verdict;
  });
  expect(cases.length).toBeGreaterThanOrEqual(Object.keys(faults).length);
  await annotate(`${cases.length} cases`);
  return cases
    .filter((_case, index) => verdicts[index] === 'allow')
    .map(({ key, fault }) => `${fault}: ${key.slice(0, 150)}`);
}

export function describeFaultContract(name, startForge) {
  describe(`check on a failing ${name}`, () => {
    let forge;
    let world;
    beforeAll(async () => {
      forge = await startForge();
      const rules = (world) => [
        CI,
        APPROVED,
        { id: 'threads', threads: {} },
        { id: 'zone', when: { paths: 'zone/**' }, approvals: { from: world.login('bob') } },
      ];
      world = await worldWith(forge, rules, { files: { 'zone/notes.md': NOTES, 'old.md': `${NOTES}More.\n` } });
    });
    afterAll(() => forge?.stop());

    test('a change that is in order is not allowed while any request fails', async ({ annotate }) => {
      const change = await readyChange(world, { 'old.md': null, 'new.md': `${NOTES}More.\n` });
      await (await change.thread('alice', 'new.md')).resolve();
      expect((await verdictThrough(world, change, () => {})).verdict).toBe('allow');
      expect(await allowedUnder(HARD_FAULTS, world, change, annotate)).toEqual([]);
    });

    test.for([
      ['a red optional check', (change) => change.check('scan', 'failure')],
      ['a request for changes', (change) => change.review('bob', 'request-changes', { body: 'No.' })],
      ['an open thread', (change) => change.thread('bob', 'src/app.ts')],
      [
        'a guarded file renamed away',
        async (change) => {
          await change.push({ 'zone/notes.md': null, 'zz/notes.md': NOTES });
          await change.check('test', 'success');
          await change.review('alice', 'approve');
        },
      ],
    ])('no spoiled answer hides %s', async ([_flaw, mutate], { annotate }) => {
      const change = await readyChange(world);
      await mutate(change);
      expect(await allowedUnder(SOFT_FAULTS, world, change, annotate)).toEqual([]);
    });
  });
}
