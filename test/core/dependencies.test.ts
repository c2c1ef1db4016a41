import { describe, test } from 'vitest';
import { commit, expectUnder, H1, user } from '../support/evidence.ts';

describe('dependencies', () => {
  const BOT = 'dependabot[bot]';
  const expectMinor = expectUnder([{ id: 'deps', dependencies: { by: BOT, 'max-bump': 'minor' } }]);
  const byBot = (message, fields = {}) => commit({ message, author: BOT, signedBy: BOT, writers: [BOT], ...fields });
  const update = (...commits) => ({ change: { author: user(BOT) }, reviews: [], commits });
  const bump = (from, to) =>
    byBot(`Bump left\n\nBumps [left](https://example.invalid/left) from ${from} to ${to}.\n- [Commits](x)`);

  test.each([
    ['1.2.3', '1.2.4', 'allow'],
    ['v1.2', 'v1.10', 'allow'],
    ['0.2.3', '0.2.4', 'allow'],
    ['1.9.0', '2.0.0', 'wait', 'bump-too-large'],
    ['3', '4', 'wait', 'bump-too-large'],
    ['0.2.3', '0.3.0', 'wait', 'bump-too-large'],
    ['1.2.3', '1.3.0-beta.1', 'wait', 'bump-unreadable'],
    ['32.1.2-jre', '32.1.3-jre', 'allow'],
    ['24.0.5+incompatible', '24.1.0+incompatible', 'allow'],
    ['4.1.99.Final', '4.1.100.Final', 'allow'],
    ['20.1.0-alpine3.19', '20.1.1-alpine3.19', 'allow'],
    ['32.1.2-jre', '33.0.0-jre', 'wait', 'bump-too-large'],
    ['32.1.2-jre', '32.1.3-android', 'wait', 'bump-unreadable'],
    ['32.1.2-jre', '32.1.3', 'wait', 'bump-unreadable'],
    ['1.2.3-rc1', '1.2.4-rc1', 'wait', 'bump-unreadable'],
    ['1.2.3-0', '1.2.4-0', 'wait', 'bump-unreadable'],
    ['0.0.0-20260101000000-aaaaaaaaaaaa', '0.0.0-20260201000000-bbbbbbbbbbbb', 'wait', 'bump-unreadable'],
    ['1.2.3', '1.2.2', 'wait', 'bump-unreadable'],
    ['`abc1234`', '`def5678`', 'wait', 'bump-unreadable'],
  ])('%s to %s gives %s', (from, to, ...expected) => expectMinor(update(bump(from, to)), ...expected));

  test('a major bump does not ride along with a minor one, until a human approves', async () => {
    const group = update(
      byBot('Bump the group\n\nUpdates `webpack` from 5.1.0 to 5.2.0\n\nUpdates `@nestjs/cli` from 9.5.0 to 10.0.0\n'),
    );
    await expectMinor(group, 'wait', 'bump-too-large');
    await expectMinor({ change: group.change, commits: group.commits }, 'allow');
  });

  test("the bot's own list of updates is believed where it is worse", async () => {
    const { message } = bump('1.2.3', '1.2.4');
    await expectMinor(
      update(byBot(`${message}\n---\n- dependency-name: left\n- dependency-name: "@hidden/one"\n`)),
      'wait',
      'bump-unreadable',
    );
    await expectMinor(
      update(byBot(`${message}\n---\n- dependency-name: left\n  update-type: version-update:semver-major\n`)),
      'wait',
      'bump-too-large',
    );
  });

  test("Renovate's table is read, and a bare title is not", async () => {
    const table = (to) =>
      `Update dependency left to v${to}\n\n| datasource | package | from  | to    |\n| ---------- | ------- | ----- | ----- |\n| npm        | left    | 1.0.0 | ${to} |\n`;
    await expectMinor(update(byBot(table('1.1.0'))), 'allow');
    await expectMinor(update(byBot(table('2.0.0'))), 'wait', 'bump-too-large');
    await expectMinor(update(byBot('Update dependency left to v1.1.0')), 'wait', 'bump-unreadable');
  });

  const renovate = (subject, ...rows) =>
    `${subject}\n\n| datasource | package | from | to |\n| - | - | - | - |\n${rows.map((row) => `| npm | ${row.replaceAll(' ', ' | ')} |\n`).join('')}`;

  test.each([
    ['fix(deps): update dependency left to v1.0.1 [security]', ['left 1.0.0 1.0.1']],
    ['Update dependency Left to ^1.1.0', ['Left 1.0.0 1.1.0']],
    ['Update actions/checkout action to v4.1.2', ['actions/checkout v4.1.1 v4.1.2']],
    ['Update Terraform aws to v5.1', ['hashicorp/aws 5.0.0 5.1.0']],
    ['Update dependency left to v1.0.1', ['left 1.0.0 1.0.1', '@types/left 1.0.4 1.0.5']],
    ['chore(deps): update node docker tag to v20.1.1', ['docker.io/library/node 20.1.0 20.1.1']],
    ['Update module example.com/left to v1.0.2', ['example.com/left v1.0.0 v1.0.2', 'example.com/left v1.0.1 v1.0.2']],
  ])("Renovate's table lists all of %j", (subject, rows) =>
    expectMinor(update(byBot(renovate(subject, ...rows))), 'allow'),
  );

  test.each([
    ['Update all non-major dependencies', ['left 1.0.0 1.0.1']],
    ['Update all non-major dependencies', ['left 1.0.0 1.0.1', 'right 2.0.0 2.0.1']],
    ['Update playwright monorepo to v1.5.1', ['playwright 1.5.0 1.5.1', 'playwright-core 1.5.0 1.5.1']],
    ['Update playwright monorepo to v1.5.1', ['playwright 1.5.0 1.5.1']],
    ['Update node to v20.1.1', ['node 20.1.0 20.1.1']],
    ['Update Node.js to v20.1.1', ['node 20.1.0 20.1.1']],
    ['Update dependency updates to v1.0.1', ['date 1.0.0 1.0.1']],
    ['Update left', ['left 1.0.0 1.0.1']],
    ['Update all patches to v1.0.1', ['left 1.0.0 1.0.1']],
    ['Update left digest to 1a2b3c4', ['left 1.0.0 1.0.1']],
    ['Update dependency left to v1.0.1', ['left 1.0.0 1.0.10']],
    ['Update tools to v1.0.1', ['left 1.0.0 1.0.1', 'right 2.0.0 2.0.1']],
  ])("Renovate's table may omit a digest from %j, so a person must approve", async (subject, rows) => {
    const { change, commits } = update(byBot(renovate(subject, ...rows)));
    await expectMinor({ change, commits, reviews: [] }, 'wait', 'bump-unreadable');
    await expectMinor({ change, commits }, 'allow');
  });

  test.each([
    ['Bump Acme.Json from 13.0.1 to 13.0.3', ['Acme.Json', 'Acme.Json'], ['allow']],
    ['build(deps): bump Acme.Json from 13.0.1 to 13.1.0 in /src', ['Acme.Json'], ['allow']],
    ['Bump Acme.Json from 12.0.1 to 13.0.3', ['Acme.Json'], ['wait', 'bump-too-large']],
    ['Bump Acme.Json from 13.0.1 to 13.0.3', ['Acme.Json', 'Acme.Xml'], ['wait', 'bump-unreadable']],
    ['Bump Acme.Json and Acme.Xml', ['Acme.Json', 'Acme.Xml'], ['wait', 'bump-unreadable']],
    ['Bump Acme.Json to 13.0.3', ['Acme.Json'], ['wait', 'bump-unreadable']],
  ])('a NuGet bump is read from its subject, %j, with %j', (subject, names, expected) => {
    const listed = names.map((name) => `- dependency-name: ${name}\n`).join('');
    return expectMinor(update(byBot(`${subject}\n\n---\nupdated-dependencies:\n${listed}...\n`)), ...expected);
  });

  test('anyone may merge the base in, if that provably leaves the patch the same', async () => {
    const merge = commit({ sha: H1, message: 'Merge main', merge: true });
    await expectMinor(update(bump('1.2.3', '1.2.4'), { ...merge, cleanBaseMerge: true }), 'allow');
    await expectMinor(update(bump('1.2.3', '1.2.4'), merge), 'hold', 'dependency-foreign');
    await expectMinor(update({ ...merge, cleanBaseMerge: true }), 'hold', 'dependency-foreign');
  });

  test('every commit must really be by the bot, in its own change', async () => {
    const good = bump('1.2.3', '1.2.4');
    for (const facts of [
      update(good, commit({ sha: H1 })),
      update({ ...good, signedBy: null }),
      update({ ...good, signedBy: 'coder' }),
      update(),
      { ...update(good), change: { author: user('alice'), fork: true } },
      { ...update(good), change: { author: user(BOT), fork: true } },
    ]) {
      await expectMinor(facts, 'hold', 'dependency-foreign');
    }
  });
});
