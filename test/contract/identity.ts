// A repository is its id, a status can be bound to its base, and a refused merge is sent once.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { audit } from '../../src/audit/index.ts';
import { record } from '../../src/features/track-record/record/index.ts';
import { trust } from '../../src/features/track-record/trust/index.ts';
import { observe } from '../../src/forges/collecting.ts';
import { ForgeError } from '../../src/forges/http/error.ts';
import { judgeChange } from '../../src/gate/check/index.ts';
import { publish } from '../../src/gate/check/publish.ts';
import { listEntries } from '../../src/gate/ledger/index.ts';
import { verifyLedgerOrExport } from '../../src/gate/ledger/verify.ts';
import { diagnose } from '../../src/gate/setup/doctor.ts';
import { sweep } from '../../src/gate/sweep/run.ts';
import { locateChange } from '../../src/gate/target.ts';
import { check } from '../../src/index.ts';
import { withExistingLedger, openLedger } from '../../src/store/ledger/open.ts';
import { intactRows } from '../../src/store/ledger/read.ts';
import { APPROVED, CI, codesOf, readyChange, worldWith } from '../support/judging.ts';
import { changePolicy, GRANT, gist, grantingWorld, isMerge, newRecords, writerIn } from '../support/merging.ts';
import { respond, tap } from '../worlds/tap.ts';

const CAPPED = { grants: [{ ...GRANT, 'max-per-hour': 1 }] };
const earned = (more = {}) => ({
  id: 'earned',
  'track-record': { ledger: 'author', 'min-samples': 2, 'min-rate': 1, measure: 'rate', ...more },
});
const fileOf = (name) => ({ [`src/${name}.ts`]: 'export {};\n' });
const nameOf = (url) => new URL(url).pathname.slice(1);

/** The same entries as release 0.1 filed them: the writer's under owner/name, an audit's under the URL. */
async function asReleased(env, url) {
  const drafts = [];
  await withExistingLedger(env, async ({ backend }) => {
    for await (const { kind, repo, at, number, key, body } of intactRows(backend, {})) {
      const filed = ['intent', 'outcome', 'receipt'].includes(kind) ? nameOf(url) : url;
      // An entry that stands in for the name keeps the places, by which an outcome names its intent.
      drafts.push({
        kind: kind === 'repository' ? 'note' : kind,
        repo: filed,
        at,
        number,
        key: key?.replace(repo, filed) ?? null,
        body,
      });
    }
  });
  const released = { ...env, ...newRecords() };
  const ledger = await openLedger(released);
  await ledger.appendAll(drafts).finally(() => ledger.close());
  return released;
}

/** The ledger as a writer leaves it that dies once its merge is sent. */
async function upToIntent(env) {
  const drafts = [];
  await withExistingLedger(env, async ({ backend }) => {
    for await (const { kind, repo, at, number, key, body } of intactRows(backend, {})) {
      drafts.push({ kind, repo, at, number, key, body: body.replace(/(?<="leaseEnd":")\d{4}/, '2000') });
      if (kind === 'intent') break;
    }
  });
  const crashed = { ...env, ...newRecords() };
  const ledger = await openLedger(crashed);
  await ledger.appendAll(drafts).finally(() => ledger.close());
  return crashed;
}

/** `rename` gives the new URL, `takeName` a new world under a free name, and `mergeAs` whether the forge merged. */
export function describeIdentityContract(name, startForge, { rename, takeName, mergeAs, nextSecond = async () => {} }) {
  describe(`on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    async function mergedOnce(policy, options) {
      const world = await grantingWorld(forge, policy);
      const { env, merge } = writerIn(world);
      const first = await readyChange(world, fileOf('first'));
      await nextSecond();
      expect(gist(await merge(first))).toBe('merged merged');
      await record(first.url, { harness: 'codex' }, env);
      await audit([world.repoUrl], { env });
      const second = await world.open(fileOf('second'), options);
      await second.check('test', 'success');
      return { world, env, second };
    }
    const mergeWith = (world, env, url) => writerIn(world, { env }).merge({ url });
    const agentsIn = async (env, repo) =>
      (await trust(env, { repo })).agents.map((each) => `${each.name} ${each.clean}`);

    test.each(['this release', 'release 0.1'])(
      'a rename counts each merge of %s once, and keeps its agent',
      async (by) => {
        const rules = [
          CI,
          { id: 'trusted', any: [{ approvals: { count: 1 } }, { 'track-record': earned()['track-record'] }] },
        ];
        const scene = await mergedOnce({ ...CAPPED, rules });
        const { world, second } = scene;
        const env = by === 'this release' ? scene.env : await asReleased(scene.env, world.repoUrl);
        await second.review('alice', 'comment');
        const url = await rename(forge, world);
        const counts = { clean: 1, premature: 0, unknown: 0 };
        expect((await audit([url], { env })).counts).toEqual(counts);

        const result = await mergeWith(world, env, second.url.replace(world.repoUrl, url));
        expect([result.action, codesOf(result.decision)]).toEqual([
          'none',
          expect.arrayContaining(['track-record-thin']),
        ]);
        expect([await agentsIn(env), await agentsIn(env, url)]).toEqual([['codex 1'], ['codex 1']]);
        for (const offline of [true, false, true])
          expect((await audit([], { env, all: true, offline })).counts).toEqual(counts);
        expect((await audit([world.repoUrl], { env, offline: true })).repositories).toEqual([url]);
        const kinds = (await listEntries(env, { repo: nameOf(url), limit: 50 })).entries.map(({ kind }) => kind);
        expect(kinds).toEqual(expect.arrayContaining(['intent', 'receipt', 'record', 'finding']));
        expect((await verifyLedgerOrExport(env, {})).fault).toBe(null);
      },
    );

    test.each(['this release', 'release 0.1'])('the cap that %s used up outlasts a rename', async (by) => {
      const { world, env: own, second } = await mergedOnce(CAPPED);
      await second.review('alice', 'approve');
      const env = by === 'this release' ? own : await asReleased(own, world.repoUrl);
      const url = await rename(forge, world);
      expect(gist(await mergeWith(world, env, second.url.replace(world.repoUrl, url)))).toBe('none grant-cap');

      await nextSecond();
      const other = await grantingWorld(forge, CAPPED);
      other.clock?.advance(60);
      expect(gist(await writerIn(other, { env: newEnvOf(env) }).merge(await readyChange(other)))).toBe('merged merged');
    });

    test.each(['this release', 'release 0.1'])(
      'a new repository inherits nothing that %s filed under its name',
      async (by) => {
        const { world, env: own } = await mergedOnce(CAPPED);
        const records = newEnvOf(by === 'this release' ? own : await asReleased(own, world.repoUrl));
        await rename(forge, world);
        await nextSecond();
        const heir = await takeName(forge, nameOf(world.repoUrl).split('/')[1]);
        const env = { ...heir.writerEnv, ...records };
        await changePolicy(heir, { rules: [earned({ 'min-samples': 1, cohort: { repo: nameOf(heir.repoUrl) } })] });
        const change = await readyChange(heir, fileOf('heir'));
        expect(codesOf(await check(change.url, { env }))).toEqual(['track-record-empty']);

        await changePolicy(heir, by === 'this release' ? CAPPED : {});
        await nextSecond();
        expect(gist(await mergeWith(heir, env, change.url))).toBe('merged merged');
        const { merges } = await audit([heir.repoUrl], { env });
        expect(merges.map(({ head, attribution }) => [head, attribution.agent])).toEqual([[change.head, null]]);
        expect([await agentsIn(env, heir.repoUrl), await agentsIn(env)]).toEqual([[], ['codex 1']]);
        expect((await audit([], { env, all: true })).merges).toHaveLength(2);
        expect((await verifyLedgerOrExport(env, {})).fault).toBe(null);
      },
    );

    test('a merge that the forge refuses is sent once, until something changes', async () => {
      const world = await grantingWorld(forge);
      const change = await readyChange(world);
      const wire = await tap(world);
      onTestFinished(() => wire.stop());
      wire.fail(isMerge, respond(403, { message: 'Not allowed to merge' }));
      const writer = writerIn(world, { wire });
      const attemptsAfter = async (sweeps) => {
        for (let sweep = 0; sweep < sweeps; sweep++)
          expect((await writer.sweep({ publish: true })).changes.map(gist)).toEqual(['none merge-refused']);
        return wire.requests.filter(isMerge).length;
      };
      expect([await attemptsAfter(17), await writer.story()]).toEqual([1, ['intent', 'outcome refused']]);
      await change.review('bob', 'approve');
      expect(await attemptsAfter(2)).toBe(2);
      await world.commit(fileOf('base'));
      expect(await attemptsAfter(2)).toBe(3);
      await writer.merge(change);
      expect(await attemptsAfter(1)).toBe(4);
    });

    test("a base's own green status is replaced although neither it nor the base's rules can be read", async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      await world.protect('main', { requiredChecks: ['headlock/main'] });
      const change = await readyChange(world);
      await check(change.url, { env: world.env, publish: true });
      await change.review('alice', 'request-changes');
      const { reader, number } = await locateChange(change.url, world.env);
      const judgement = await judgeChange(reader, number, { env: world.env });
      const fail = () => Promise.reject(new ForgeError('It answered 502.', 'Try again.'));
      const reading = { ...judgement.reading, publishedAs: fail, collectors: () => ({ requiredChecks: fail }) };
      const evidence = { ...judgement.evidence, requiredChecks: await observe(fail) };
      await publish(reader, { ...judgement, reading, evidence }, { env: world.env });
      expect((await change.statuses()).findLast(({ context }) => context === 'headlock/main').state).toBe('failure');
    });

    test('a closed pull request leaves no green for the next one at its head', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      await world.protect('main', { requiredChecks: ['headlock/main'] });
      const first = await readyChange(world);
      const published = async () => (await check(first.url, { env: world.env, publish: true })).verdict;
      expect(await published()).toBe('allow');
      await first.close();
      expect(await published()).toBe('hold');
      const second = await world.open(null, { branch: first.branch });
      expect(await mergeAs(world, second, 'coder')).toBe(false);
    });

    test('a merge whose answer was lost gets its receipt after a rename, with no pull request open', async () => {
      const world = await grantingWorld(forge, CAPPED);
      const { env, merge } = writerIn(world);
      expect(gist(await merge(await readyChange(world)))).toBe('merged merged');
      const crashed = await upToIntent(env);
      const url = await rename(forge, world);
      expect((await sweep(url, { env: crashed })).changes.map(gist)).toEqual(['merged merged']);
      expect((await listEntries(crashed, { limit: 50 })).entries.map(({ kind }) => kind)).toContain('receipt');
    });

    test('a second pull request at a green head cannot merge into a branch that requires its own status', async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      await world.commit(fileOf('release'), { branch: 'release' });
      await world.protect('main', { requiredChecks: ['headlock/main'] });
      await world.protect('release', { requiredChecks: ['headlock'] });
      const findings = async () =>
        (await diagnose(world.repoUrl, { env: world.env })).results.find(({ id }) => id === 'gate-base');
      expect(await findings()).toMatchObject({
        code: 'gate-unbound',
        next: expect.stringContaining('headlock/release'),
      });
      await world.protect('release', { requiredChecks: ['headlock/release'] });
      expect((await findings()).status).toBe('passed');

      const published = async ({ url }) => (await check(url, { env: world.env, publish: true })).verdict;
      const shown = async (change) =>
        Object.fromEntries((await change.statuses()).map(({ context, state }) => [context, state]));
      const first = await readyChange(world);
      expect([await published(first), await published(first)]).toEqual(['allow', 'allow']);
      const second = await world.open(null, { branch: first.branch, base: 'release' });
      expect((await shown(second)).headlock).toBe('success');
      expect(await mergeAs(world, second, 'coder')).toBe(false);

      expect([await published(second), await published(first)]).toEqual(['wait', 'allow']);
      expect(await shown(second)).toMatchObject({
        headlock: 'pending',
        'headlock/main': 'success',
        'headlock/release': 'pending',
      });
      expect(await mergeAs(world, second, 'coder')).toBe(false);
      await second.review('alice', 'approve');
      // On GitHub, a run counts for the base that it tested.
      second.suite?.({ runs: { test: 'success' } });
      expect([await published(second), await mergeAs(world, second, 'coder')]).toEqual(['allow', true]);
    });
  });
}

const newEnvOf = ({ HEADLOCK_LEDGER }) => ({ ...newRecords(), HEADLOCK_LEDGER });
