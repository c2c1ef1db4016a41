// What a green status and a merge rest on: the clocks, the forge's word on conflicts, and the policy that decided.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { needsAttention } from '../../src/gate/sweep/run.ts';
import { check } from '../../src/index.ts';
import { APPROVED, CI, codesOf, readyChange } from '../support/judging.ts';
import { GRANT, gist, grantingWorld, writerIn } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { editJson, tap } from '../worlds/tap.ts';

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const inMs = (ms) => new Date(Date.now() + ms).toISOString();

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

async function scene(policy?, on = forge) {
  const world = await grantingWorld(on, policy);
  const [change, wire] = [await readyChange(world), await tap(world)];
  onTestFinished(() => wire.stop());
  const publish = (each = change) => check(wire.url(each.url), { env: wire.env, publish: true });
  const statuses = async () => (await change.statuses()).filter(({ context }) => context === 'headlock');
  const states = async () => (await statuses()).map(({ state }) => state);
  return { world, change, wire, publish, statuses, states, writer: writerIn(world, { wire }) };
}

describe('clocks that differ', () => {
  const freezing = (fromDays, toDays) => {
    const [from, to] = [fromDays, toDays].map((days) => inMs(days * DAY_MS).slice(0, 10));
    return { rules: [CI, { id: 'ice', freeze: { zone: 'UTC', dates: [{ from, to }] } }] };
  };

  test("a grant that has ended by the forge's clock alone has ended", async () => {
    const { change, wire, writer } = await scene({ grants: [{ ...GRANT, until: inMs(2 * MINUTE_MS) }] });
    wire.clockLeadMs = 4 * MINUTE_MS;
    expect(gist(await writer.merge(change))).toBe('none grant-expired');
  });

  test("a grant that has ended by this machine's clock alone has ended", async () => {
    const { change, wire, writer } = await scene({ grants: [{ ...GRANT, until: inMs(-2 * MINUTE_MS) }] });
    wire.clockLeadMs = -4 * MINUTE_MS;
    expect(gist(await writer.merge(change))).toBe('none grant-expired');
  });

  test('a sweep on a clock that is far ahead merges nothing, and needs attention', async () => {
    const { wire, writer } = await scene();
    wire.clockLeadMs = -30 * MINUTE_MS;
    const swept = await writer.sweep();
    expect([swept.changes.map(gist), needsAttention(swept)]).toEqual([['none clock-skewed'], true]);
  });

  test("a merge counts against the cap from the forge's time", async () => {
    const { change, wire, writer } = await scene();
    wire.clockLeadMs = 4 * MINUTE_MS;
    await writer.merge(change);
    const [intent] = await writer.entries();
    expect(Date.parse(intent.at)).toBeGreaterThan(Date.now() + 2 * MINUTE_MS);
  });

  test.each([
    ["the forge's", 3, 5],
    ["this machine's", -1, 1],
  ])('a freeze holds where only %s clock is in it', async (_whose, from, to) => {
    const { wire, publish, states } = await scene(freezing(from, to));
    wire.clockLeadMs = 4 * DAY_MS;
    expect([codesOf(await publish()), await states()]).toEqual([['frozen'], [expect.not.stringMatching('success')]]);
  });

  test("a waiver that has ended by the forge's clock alone has ended", async () => {
    const waivers = [{ id: 'urgent', label: 'urgent', rules: ['ci'], by: ['alice'], for: '1h' }];
    const { change, wire, publish } = await scene({ rules: [CI, APPROVED], waivers });
    await change.check('test', 'failure');
    await change.label('urgent', 'alice');
    expect((await publish()).verdict).toBe('allow');
    wire.clockLeadMs = 120 * MINUTE_MS;
    expect(codesOf(await publish())).toEqual(['check-failed']);
  });

  test('a green that ends at a set time is withheld, and one that does not is published', async () => {
    const [timed, untimed] = [await scene(freezing(3, 5)), await scene()];
    for (const { wire, publish } of [timed, untimed]) {
      wire.clockLeadMs = 120 * MINUTE_MS;
      await publish();
    }
    expect(await timed.statuses()).toMatchObject([{ state: 'failure', description: expect.stringContaining('clock') }]);
    expect(await untimed.states()).toEqual(['success']);
  });
});

describe('unknown mergeability', () => {
  test('alone it keeps a green status, but earns none', async () => {
    const { change, publish, states, writer } = await scene();
    change.pull.mergeable = 'UNKNOWN';
    await publish();
    change.pull.mergeable = undefined;
    await publish();
    change.pull.mergeable = 'UNKNOWN';
    expect((await publish()).verdict).toBe('wait');
    expect((await writer.sweep({ publish: true })).changes.map(gist)).toEqual(['none mergeability-pending']);
    expect(await states()).toEqual(['pending', 'success']);
  });

  test('beside any other reason it does not', async () => {
    const { change, publish, states } = await scene();
    await publish();
    change.pull.mergeable = 'UNKNOWN';
    await change.check('test', 'running');
    await publish();
    expect(await states()).toEqual(['success', 'pending']);
  });

  test('nor while another pull request at that head is not allowed', async () => {
    const { world, change, publish, states } = await scene();
    await publish();
    await world.commit({ 'r.txt': 'r\n' }, { branch: 'scratch' });
    await world.open(null, { branch: change.branch, base: 'scratch' });
    change.pull.mergeable = 'UNKNOWN';
    await publish();
    expect(await states()).toEqual(['success', 'pending']);
  });
});

test('GitLab is given a moment to count the status', async () => {
  const gitlab = await startGitLab();
  onTestFinished(() => gitlab.stop());
  const { change, wire, writer } = await scene(undefined, gitlab);
  const isLook = ({ path, headers }) =>
    /merge_requests\/\d+$/.test(path) && JSON.stringify(headers).includes(wire.writerEnv.HEADLOCK_WRITER_TOKEN);
  wire.fail(
    isLook,
    editJson((row) => (row.detailed_merge_status = 'ci_must_pass')),
    { times: 4 },
  );
  expect(gist(await writer.merge(change, { publish: true }))).toBe('merged merged');
});

test('a status says when the built-in policy decided', async () => {
  const world = await forge.world();
  const change = await world.open({ 'a.txt': 'a\n' });
  await check(change.url, { env: world.env, publish: true });
  await change.check('test', 'success');
  await change.review('alice', 'approve');
  await check(change.url, { env: world.env, publish: true });
  const own = (await change.statuses()).filter(({ context }) => context === 'headlock');
  const description = expect.stringMatching(/built-in policy/i);
  expect(own).toMatchObject([
    { state: 'pending', description },
    { state: 'success', description },
  ]);
});
