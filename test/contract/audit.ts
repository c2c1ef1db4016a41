// A history with planted violations gives exactly those findings, on every forge.
import pLimit from 'p-limit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { audit, HeadlockError } from '../../src/index.ts';
import { auditOf, gistOf, gistsOf, newFile, withLedger } from '../audit/support.ts';
import { headlock, scratchFile } from '../support/cli.ts';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { ENFORCING, writerIn } from '../support/merging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { FAULTS, rateLimit, respond, tap } from '../worlds/tap.ts';

const green = (change) => change.check('test', 'success');
const approve = (change) => change.review('alice', 'approve');
const ready = async (change) => {
  await green(change);
  await approve(change);
};
const checkedAs = (state) => async (change) => {
  await change.check('test', state);
  await approve(change);
};

/** What happens before each merge and after it, and the finding that it must get. */
const PLANTED = {
  'merge commit': { before: ready, finding: 'clean' },
  squash: { before: ready, method: 'squash', finding: 'clean' },
  'rebase of two commits': {
    async before(change, world) {
      await change.push(newFile(), { message: 'Add a second file' });
      await (await readyChange(world, newFile(), { title: 'moves the base' })).merge({ method: 'squash' });
      await ready(change);
    },
    method: 'rebase',
    finding: 'clean',
  },
  'red, green later': { before: checkedAs('failure'), after: green, method: 'squash', finding: 'premature red-ci' },
  'running, green later': { before: checkedAs('running'), after: green, finding: 'premature ci-unfinished' },
  'green, red later': { before: ready, after: (change) => change.check('test', 'failure'), finding: 'clean' },
  'never reviewed': { before: green, finding: 'premature no-review' },
  'stale review': {
    async before(change) {
      await ready(change);
      await change.push(newFile());
      await green(change);
    },
    finding: 'premature stale-review',
  },
  'approved by one who wrote it': {
    async before(change) {
      await change.push(newFile(), { by: 'alice' });
      await ready(change);
    },
    finding: 'premature dependent-review',
  },
  'changes requested': {
    async before(change) {
      await ready(change);
      await change.review('bob', 'request-changes', { body: 'No.' });
    },
    finding: 'premature changes-requested',
  },
  'red and unreviewed': { before: (change) => change.check('test', 'failure'), finding: 'premature no-review red-ci' },
};
const FINDINGS = {
  'moves the base': 'clean',
  ...Object.fromEntries(Object.entries(PLANTED).map(([title, { finding }]) => [title, finding])),
};

/** Where there are many requests each gets one of these, unless HEADLOCK_ALL_FAULTS is set. */
const FAILURES = {
  refused: FAULTS.refused,
  error: FAULTS['500'],
  limit: rateLimit({ seconds: 600 }),
  cut: FAULTS.cut,
  html: FAULTS.html,
  dropped: FAULTS['drop-element'],
  partial: FAULTS.partial,
  forbidden: respond(403, { message: 'Forbidden' }),
  missing: respond(404, { message: 'Not Found' }),
};

const keyOf = ({ method, path, body }) => `${method} ${path} ${body}`;

/** `nextSecond` makes the forge's clock tell what follows from what came before. */
export function describeAuditContract(
  name,
  startForge,
  { nextSecond = async () => {}, idleRequests = 2, rebase = 'rebase' } = {},
) {
  async function plant(world, title, { before, after, method }) {
    const change = await world.open(newFile(), { title });
    await before(change, world);
    await nextSecond();
    const landed = await change.merge({ method: method === 'rebase' ? rebase : method });
    if (after) {
      await nextSecond();
      await after(change);
    }
    return { change, landed };
  }

  describe(`audit on ${name}`, () => {
    let forge;
    beforeAll(async () => {
      forge = await startForge();
    });
    afterAll(() => forge?.stop());

    test('planted violations give exactly their findings, once', { timeout: 240_000 }, async () => {
      const world = await worldWith(forge, [CI, APPROVED]);
      const planted = {};
      for (const [title, plan] of Object.entries(PLANTED)) planted[title] = await plant(world, title, plan);
      const message = `Take it back\n\nThis reverts commit ${planted.squash.landed}.`;
      const pushed = await world.commit(newFile(), { message });
      await (await world.open(newFile(), { title: 'closed' })).close();

      const wire = await tap(world);
      const env = withLedger(wire.env);
      const run = (...flags) => headlock(['audit', wire.url(world.repoUrl), '--format', 'json', ...flags], { env });
      const first = await run();
      expect([first.exitCode, first.stderr]).toEqual([1, '']);
      const report = first.json();
      expect(gistsOf(report)).toEqual(FINDINGS);
      expect([...new Set(report.merges.map(({ mergedBy }) => mergedBy))]).toEqual([world.login('owner')]);
      expect(report.counts).toEqual({ clean: 5, premature: 7, unknown: 0 });
      expect(report.merges.flatMap(({ alarms }) => alarms)).toEqual([]);
      expect(report.merges.map(({ head }) => head)).toEqual(
        expect.arrayContaining(Object.values(planted).map(({ change }) => change.head)),
      );
      // The first is the policy's.
      expect(report.directPushes.map(({ commit }) => commit).slice(1)).toEqual([pushed]);
      expect(
        report.merges.flatMap(({ title, revertedBy }) => (revertedBy ? [title, revertedBy.byCommit] : [])),
      ).toEqual(['squash', pushed]);

      const entries = async () => (await headlock(['ledger', 'export'], { env })).stdout;
      const recorded = await entries();
      wire.clear();
      expect((await run()).json().merges).toEqual(report.merges);
      expect(wire.requests.length).toBe(idleRequests);

      const lax = scratchFile('lax.yml', policyText([CI], { grants: [{ id: 'all', until: '2099-01-01' }] }));
      wire.clear();
      const { backtest, counts } = (await run('--offline', '--policy', lax)).json();
      expect([wire.requests.length, counts, backtest.unattended]).toEqual([
        0,
        { clean: 8, premature: 4, unknown: 0 },
        8,
      ]);
      expect(backtest.flips.map(({ number }) => number)).toEqual(
        ['never reviewed', 'stale review', 'approved by one who wrote it'].map((title) => planted[title].change.number),
      );
      expect(await entries()).toBe(recorded);
      await wire.stop();
    });

    test('a receipt, a low score and a branch that moved after its squash', { timeout: 120_000 }, async () => {
      const world = await worldWith(
        forge,
        (each) => [CI, { id: 'ai', review: { by: 'greptile', account: each.login('greptile') } }],
        ENFORCING,
      );
      const scored = (points) => async (change) => {
        await green(change);
        await nextSecond();
        const body = greptileSummary(points, change.head);
        await (world.forge === 'gitea'
          ? change.review('greptile', 'comment', { body })
          : change.comment('greptile', body));
      };
      const after = (change) => world.commit(newFile(), { branch: change.branch });
      const { change } = await plant(world, 'moved', { before: scored(3), method: 'squash', after });
      const granted = await world.open(newFile(), { title: 'granted' });
      await scored(5)(granted);
      const writer = writerIn(world);
      await writer.merge(granted);
      const { merges } = await audit([world.repoUrl], { env: writer.env });
      expect(merges.map((merge) => [gistOf(merge), merge.evidence, merge.head])).toEqual([
        ['premature low-score', 'forge', change.head],
        ['clean', 'receipt', granted.head],
      ]);
    });

    test('each merge is judged under the policy that was in force before it', { timeout: 120_000 }, async () => {
      const world = await forge.world();
      await plant(world, 'built-in', { before: green });
      await world.commit({ '.headlock.yml': policyText([CI]) });
      await plant(world, 'lax', { before: green });
      await world.commit({ '.headlock.yml': policyText([CI, APPROVED]) });
      const loosening = await world.open({ '.headlock.yml': policyText([CI]) }, { title: 'loosens its own gate' });
      await green(loosening);
      await loosening.merge();
      const report = await auditOf(world);
      expect(gistsOf(report)).toEqual({
        'built-in': 'premature no-review',
        lax: 'clean',
        'loosens its own gate': 'premature gate-change no-review',
      });
      expect(report.merges.map(({ policy }) => policy.origin)).toEqual(['built-in', 'repository', 'repository']);
    });

    test('no failed request gives a false clean, and the next run mends what it cost', {
      timeout: 600_000,
    }, async () => {
      // Under the built-in policy the first would be clean, and the others if a list lost its last entry.
      const world = await worldWith(forge, (each) => [CI, { id: 'bob', approvals: { from: each.login('bob') } }]);
      const byBob = async (change) => {
        await green(change);
        await change.review('bob', 'approve');
      };
      await plant(world, 'wrong approver', { before: ready, method: 'squash' });
      await plant(world, 'red scan', { before: (change) => byBob(change).then(() => change.check('scan', 'failure')) });
      await plant(world, 'objection', {
        before: (change) => byBob(change).then(() => change.review('alice', 'request-changes', { body: 'No.' })),
      });

      // The history stands still, so the forge is asked each thing once.
      const answers = new Map();
      async function auditThrough(brokenKey?, fault?) {
        const wire = await tap(world);
        const [url, options] = [wire.url(world.repoUrl), { env: withLedger(wire.env), timeoutMs: 0 }];
        let key;
        wire.fail(
          (request) => Boolean((key = keyOf(request))),
          (forward) => {
            const asked = key;
            const answer = async () => answers.get(asked) ?? answers.set(asked, await forward()).get(asked);
            return asked === brokenKey ? fault(answer) : answer();
          },
        );
        const spoiled = await audit([url], options).catch((error) =>
          error instanceof HeadlockError ? { merges: [] } : Promise.reject(error),
        );
        const keys = new Set(wire.requests.map(keyOf));
        brokenKey = null;
        const mended = await audit([url], options).finally(() => wire.stop());
        return { keys, spoiled, mended };
      }

      const { keys, spoiled: whole } = await auditThrough();
      expect(whole.merges.map(gistOf)).toEqual([
        'premature no-review',
        'premature red-ci',
        'premature changes-requested',
      ]);
      const faults = Object.keys(FAILURES);
      const stride = process.env.HEADLOCK_ALL_FAULTS || keys.size < 10 ? 1 : faults.length;
      const cases = [...keys].flatMap((key, index) =>
        faults.filter((_fault, turn) => (index + turn) % stride === 0).map((fault) => ({ key, fault })),
      );
      const wrong = await pLimit(16).map(cases, async ({ key, fault }) => {
        const { spoiled, mended } = await auditThrough(key, FAILURES[fault]);
        const findings = [spoiled, mended].map(({ merges }) => merges.map(({ finding }) => finding).join(' '));
        const isRight = !findings[0].includes('clean') && findings[1] === 'premature premature premature';
        return isRight ? [] : `${fault}: ${key.slice(0, 260)}: ${findings.join(', then ')}`;
      });
      console.info(`${name}: ${keys.size} requests, ${cases.length} spoiled runs`);
      expect(wrong.flat()).toEqual([]);
    });
  });
}
