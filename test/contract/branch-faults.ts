// No failed, cut or partial answer, at any request, deletes a branch that must stay.
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { branches, HeadlockError } from '../../src/index.ts';
import {
  dropElement,
  FAULTS,
  failField,
  fieldPaths,
  listPaths,
  rateLimit,
  respond,
  tap,
  timeoutUnder,
} from '../worlds/tap.ts';
import { fileOf, isOpenList, mergedFrom, withLedger } from './branches.ts';

const EMPTY = [[], {}, null].map((empty) => respond(200, empty));
const GENERAL = [
  ...['refused', '500', 'cut', 'html', 'hang'].map((name) => FAULTS[name]),
  rateLimit({ seconds: 600 }),
  respond(403, { message: 'Forbidden' }),
  respond(404, { message: 'Not Found' }),
  ...EMPTY,
];

const keyOf = ({ method, path, body }) => `${method} ${path} ${body}`;

/** Besides those, each list of its answer loses an element, and each object of a GraphQL answer fails. */
function faultsFor({ response: { body } }) {
  const json = /^[[{]/.test(body) ? JSON.parse(body) : {};
  return [
    ...GENERAL,
    ...listPaths(json).map((path) => dropElement(path)),
    ...fieldPaths(json).map((path) => failField(path)),
  ];
}

async function runThrough(world, arrange, fault?) {
  const wire = await tap(world);
  arrange(wire);
  const env = withLedger({ ...wire.writerEnv, ...timeoutUnder(fault) });
  const result = await branches(wire.url(world.repoUrl), { env, delete: true, timeoutMs: 0 })
    .catch((error) => (error instanceof HeadlockError ? { branches: [] } : Promise.reject(error)))
    .finally(() => wire.stop());
  return { requests: wire.requests, ...result };
}

export function describeBranchFaultContract(name, startForge) {
  describe(`branches on a failing ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    test('no spoiled answer makes a branch deletable', { timeout: 300_000 }, async ({ annotate }) => {
      const world = await forge.world();
      // Each of the first four would be integrated but for one fact.
      const names = ['moved', 'guarded', 'base', 'reopened', 'closed', 'orphan'];
      for (const branch of names.slice(0, 4)) await mergedFrom(world, branch);
      await world.commit(fileOf('late'), { branch: 'moved' });
      await world.protect('guarded', {});
      await world.open(fileOf('again'), { branch: 'reopened', base: 'base' });
      await (await world.open(fileOf('closed'), { branch: 'closed' })).close();
      await world.commit(fileOf('orphan'), { branch: 'orphan' });
      const tips = () => Promise.all(names.map((branch) => world.tip(branch)));
      const before = await tips();

      const { requests, branches: plain } = await runThrough(world, () => {});
      expect(plain.filter(({ state }) => state === 'unobserved')).toEqual([]);
      const cases = requests.flatMap((request) => faultsFor(request).map((fault) => ({ key: keyOf(request), fault })));
      const wrong = await pLimit(16).map(cases, async ({ key, fault }, index) => {
        const run = await runThrough(world, (wire) => wire.fail((request) => keyOf(request) === key, fault), fault);
        return run.branches.flatMap((branch) =>
          branch.deletable ? `${branch.name}: ${index} ${key.slice(0, 200)}` : [],
        );
      });
      expect(wrong.flat()).toEqual([]);
      expect(await tips()).toEqual(before);
      await annotate(`${cases.length} faults at ${requests.length} requests`);
    });

    test('whichever request of a deletion fails, the report is true', { timeout: 300_000 }, async ({ annotate }) => {
      const world = await forge.world();
      await mergedFrom(world, 'done');
      const { requests } = await runThrough(world, () => {});
      const lastLook = requests.findLastIndex(isOpenList);
      const faults = [...GENERAL.filter((fault) => fault !== FAULTS.hang), FAULTS.reset, FAULTS['502']];
      const deleting = requests.slice(lastLook);
      await pLimit(3).map(deleting, async ({ number, path }) => {
        const own = await forge.world();
        for (const [index, fault] of faults.entries()) {
          if ((await own.tip('done')) === null) await mergedFrom(own, 'done', 'squash', fileOf(index));
          // After so short an answer to its push, git waits for more.
          const stalls = path.endsWith('/git-receive-pack') && EMPTY.includes(fault);
          const run = await runThrough(own, (wire) => wire.fail(number, fault), stalls ? FAULTS.hang : fault);
          const { result, restore } = run.branches.find((branch) => branch.name === 'done').deletion;
          const isGone = (await own.tip('done')) === null;
          expect(result === 'deleted', `request ${number}, fault ${index}`).toBe(isGone);
          expect(restore !== undefined).toBe(result !== 'kept');
        }
      });
      await annotate(`${deleting.length * faults.length} faults at ${deleting.length} requests`);
    });
  });
}
