// What lies beyond a list's first page is seen, whether or not Gitea pages by default.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { APPROVED, CI, expectDecision, expectVerdict, readyChange, worldWith } from '../support/judging.ts';
import { startGitea } from '../worlds/gitea/index.ts';
import { secondAfter } from '../worlds/gitea/wait.ts';
import { tap } from '../worlds/tap.ts';

async function times(count, act) {
  for (let index = 0; index < count; index++) await act(index);
}

describe.each([
  { way: 'directly', pagesByDefault: false },
  { way: 'behind a proxy that adds page=1', pagesByDefault: true },
])('Gitea, $way', ({ pagesByDefault }) => {
  let forge;
  let world;
  beforeAll(async () => {
    forge = await startGitea({ pagesByDefault });
    world = await worldWith(forge, [CI, APPROVED]);
    await world.commit({ 'release.txt': '1\n' }, { branch: 'release' });
  });
  afterAll(() => forge?.stop());

  test('a retarget after more than a page of events makes the approval stale', async () => {
    const change = await readyChange(world);
    await times(52, (index) => change.comment('bob', `Note ${index}.`));
    await expectVerdict(world, change, 'allow');
    await change.retarget('release');
    await expectVerdict(world, change, 'wait', 'approval-stale', 'check-stale');

    const unpaged = await fetch(
      `${forge.url}/api/v1/repos${new URL(world.repoUrl).pathname}/issues/${change.number}/timeline`,
      {
        headers: { authorization: `token ${forge.tokens.reader}` },
      },
    );
    expect((await unpaged.json()).length === 30).toBe(pagesByDefault);
  });

  test("so does one behind whole pages of a draft review's remarks, which Gitea drops after paging", async () => {
    const change = await readyChange(world);
    const comments = Array.from({ length: 101 }, () => ({ path: 'src/app.ts', body: 'Hm.', new_position: 1 }));
    await world.api('coder', 'POST', `/pulls/${change.number}/reviews`, { event: 'PENDING', body: 'Draft.', comments });
    await secondAfter(Date.now());
    await expectVerdict(world, change, 'allow');
    await change.retarget('release');
    expect(await world.api('reader', 'GET', `/issues/${change.number}/timeline?limit=50&page=2`)).toBeNull();
    await expectVerdict(world, change, 'wait', 'approval-stale', 'check-stale');
  });

  test('a red status under more than a page of green ones holds', async () => {
    const change = await readyChange(world);
    await change.check('scan', 'failure');
    await times(52, (index) => change.check(`shard ${index}`, 'success'));
    await expectVerdict(world, change, 'hold', 'check-failed');
    await change.check('scan', 'success');
    await expectVerdict(world, change, 'allow');
  });

  test('an objection after more than a page of reviews holds, though a hidden draft shortens the page', async () => {
    const change = await readyChange(world);
    await world.api('coder', 'POST', `/pulls/${change.number}/reviews`, { event: 'PENDING', body: 'Draft.' });
    await times(50, () => change.review('alice', 'comment'));
    await expectVerdict(world, change, 'allow');
    await change.review('bob', 'request-changes');
    await expectVerdict(world, change, 'hold', 'changes-requested');
  });

  test('a status that arrives between two pages spoils nothing', async () => {
    const change = await readyChange(world);
    await times(50, (index) => change.check(`shard ${index}`, 'success'));
    const wire = await tap(world);
    wire.before(/\/statuses\/.*page=2/, () => change.check('late', 'failure'));
    expectDecision(
      await check(wire.url(change.url), { env: wire.env }).finally(() => wire.stop()),
      'hold',
      'check-failed',
    );
  });
});
