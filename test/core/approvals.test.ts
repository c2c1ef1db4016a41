import { describe, expect, test } from 'vitest';
import { observed, unobserved } from '../../src/index.ts';
import { commit, file, H1, H2, minute, review, expectUnder, user } from '../support/evidence.ts';
import { APPROVED, CI, messagesOf } from '../support/judging.ts';

const expectOne = expectUnder([APPROVED]);

describe('whose approval counts', () => {
  test.each([
    ['a bot', { reviews: [review('helper[bot]')] }, 'not a human'],
    ['an outsider', { reviews: [review('alice', 'approved', { canWrite: false })] }, 'no write access'],
    ['the author', { change: { author: user('Alice') } }, 'opened the pull request'],
    ['a co-author', { commits: [commit(), commit({ sha: H1, writers: ['coder', 'ALICE'] })] }, 'wrote commit 1111111'],
  ])('not that of %s', async (_who, facts, why) => {
    expect(messagesOf(await expectOne(facts, 'wait', 'approval-missing'))).toContain(why);
  });

  test('unconfirmed access is unknown, for an approval and for an objection', async () => {
    await expectOne({ reviews: [review('alice', 'approved', { canWrite: null })] }, 'hold', 'approver-unconfirmed');
    await expectOne(
      { reviews: [review('alice'), review('bob', 'changes-requested', { canWrite: null })] },
      'hold',
      'objector-unconfirmed',
    );
  });

  test('one person counts once', () =>
    expectUnder([{ id: 'two', approvals: { count: 2 } }])(
      { reviews: [review('alice'), review('Alice', 'approved', { at: minute(6) })] },
      'wait',
      'approval-missing',
    ));

  test('an agent is no human, and its operator is not independent of it', async () => {
    const expectAgents = expectUnder([APPROVED], {
      agents: [{ account: 'coder', operators: ['alice'] }, { account: 'helper' }],
    });
    await expectAgents({}, 'wait', 'approval-missing');
    await expectAgents({ change: { author: user('bob') } }, 'wait', 'approval-missing');
    await expectAgents({ commits: [commit({ writers: [] })] }, 'wait', 'approval-missing');
    await expectAgents({ reviews: [review('helper')] }, 'wait', 'approval-missing');
    await expectAgents({ reviews: [review('bob')] }, 'allow');
  });

  test('a team that cannot be read is unknown, unless someone else suffices', async () => {
    const expectTeam = expectUnder([{ id: 'team', approvals: { from: ['@Acme/Core', '@bob'] } }]);
    const team = (members) => [{ name: '@acme/core', members }];
    await expectTeam({ teams: team(observed(['Alice'])) }, 'allow');
    await expectTeam({ teams: team(observed(['owner'])) }, 'wait', 'approval-missing');
    await expectTeam({ teams: team(unobserved('403')) }, 'hold', 'evidence-unobserved');
    await expectTeam({ teams: [] }, 'hold', 'evidence-unobserved');
    await expectTeam({ teams: team(unobserved('403')), reviews: [review('bob')] }, 'allow');
  });
});

describe('when an approval is current', () => {
  test.each([
    [{ commit: H1 }, 'is for 1111111, but the head is now'],
    [{ commit: null }, 'names no commit'],
    [{ commit: H2.slice(0, 10) }, 'short commit id'],
    [{ at: minute(-1) }, 'before the head'],
    [{ at: minute(0) }, 'before the head'],
  ])('not with %j', async (fields, why) => {
    expect(
      messagesOf(await expectOne({ reviews: [review('alice', 'approved', fields)] }, 'wait', 'approval-stale')),
    ).toContain(why);
  });

  test('where nothing dates the head, the commit id binds', () =>
    expectOne(
      {
        history: { headArrivedAt: null, baseChangedAt: null },
        reviews: [review('alice', 'approved', { at: minute(-5) })],
      },
      'allow',
    ));

  test('times in different zones compare as instants', () =>
    expectOne(
      { reviews: [review('alice', 'approved', { at: '2027-01-04T12:30:00+01:00' })] },
      'wait',
      'approval-stale',
    ));

  test('the last verdict stands: by time, then sequence, then caution', async () => {
    const objection = (fields) => review('alice', 'changes-requested', fields);
    await expectOne({ reviews: [review('alice'), objection({ at: minute(4), sequence: 9 })] }, 'allow');
    await expectOne({ reviews: [review('alice'), objection({ sequence: 0 })] }, 'allow');
    await expectOne({ reviews: [review('alice'), objection({})] }, 'hold', 'approval-missing', 'changes-requested');
    await expectOne(
      { reviews: [review('alice'), review('alice', 'dismissed', { at: minute(6) })] },
      'wait',
      'approval-missing',
    );
  });

  test('a request for changes on an older head still stands', () =>
    expectUnder([CI])({ reviews: [review('bob', 'changes-requested', { commit: H1 })] }, 'hold', 'changes-requested'));

  test('it is carried only on request, only for an identical patch, and never to another base', async () => {
    const expectCarry = expectUnder([{ id: 'approved', approvals: { carry: true } }]);
    const reviews = [review('alice', 'approved', { commit: H1, at: minute(-5) })];
    const patches = (digest, sequence = 1) => ({ head: 'same', reviewed: [{ review: sequence, commit: H1, digest }] });
    await expectOne({ reviews, patches: patches('same') }, 'wait', 'approval-stale');
    expect(messagesOf(await expectCarry({ reviews, patches: patches('same') }, 'allow'))).toContain(
      'carried over from 1111111',
    );
    await expectCarry({ reviews, patches: patches('other') }, 'wait', 'approval-stale');
    await expectCarry({ reviews, patches: patches('same', 2) }, 'wait', 'approval-stale');
    await expectCarry(
      { reviews, patches: patches('same'), history: { headArrivedAt: minute(0), baseChangedAt: minute(-1) } },
      'wait',
      'approval-stale',
    );
    await expectCarry({ reviews, patches: unobserved('502') }, 'hold', 'evidence-unobserved');
    await expectCarry(
      { reviews, patches: patches('same'), files: [file('.headlock.yml')] },
      'wait',
      'gate-change-unapproved',
    );
  });
});

describe('CODEOWNERS', () => {
  const expectOwners = expectUnder([{ id: 'owners', approvals: { from: 'codeowners' } }]);
  /** Alice has approved. */
  const expectOwned = (forge, codeowners, paths, verdict) =>
    expectOwners(
      { change: { forge }, codeowners, files: paths.map((path) => file(path)) },
      verdict,
      ...(verdict === 'allow' ? [] : ['approval-missing']),
    );

  test.each([
    ['* @bob\n*.js @alice # theirs', 'a/b.js', 'allow'],
    ['*.js @alice\n* @bob', 'a/b.js', 'wait'],
    ['* @alice\ndocs/* @bob', 'docs/a/b.md', 'allow'],
    ['* @alice\ndocs/* @bob', 'docs/a.md', 'wait'],
    ['* @alice\napps/ @bob', 'x/apps/a/b', 'wait'],
    ['* @alice\n/apps/ @bob', 'x/apps/a', 'allow'],
    ['* @alice\n**/logs @bob', 'x/logs/a/b', 'wait'],
    ['/apps/ @bob\n/apps/free', 'apps/free/a', 'allow'],
    ['\uFEFF* @alice\r\n\r\nmy\\ dir/ @bob\r\n', 'my dir/a', 'wait'],
    ['* @alice\n/app/[id]/ @bob', 'app/[id]/page.tsx', 'wait'],
    ['* @alice\n/.env* @bob', '.env.local', 'wait'],
    ['* alice@example.invalid', 'a', 'wait'],
  ])('on GitHub, %j for %s gives %s', (codeowners, path, verdict) =>
    expectOwned('github', codeowners, [path], verdict),
  );

  test.each([
    ['* @alice\n[Docs] @bob\ndocs/', 'docs/a', 'wait'],
    ['* @alice\n^[Docs] @bob\ndocs/', 'docs/a', 'allow'],
    ['[Docs] @bob\ndocs/ @alice', 'x/docs/a', 'allow'],
    ['[Docs][2] @alice @bob\ndocs/', 'docs/a', 'wait'],
    ['[A]\n* @bob\n[a]\n*.md @alice', 'a.md', 'allow'],
    ['!*.lock\n* @bob', 'a.lock', 'allow'],
    ['* @alice\ninternal/README.md @bob', 'x/internal/README.md', 'wait'],
  ])('on GitLab, %j for %s gives %s', (codeowners, path, verdict) =>
    expectOwned('gitlab', codeowners, [path], verdict),
  );

  test.each([
    ['.*\\\\.go @bob', 'a/b.go', 'wait'],
    ['.*\\\\.go @bob', 'a/bxgo', 'allow'],
    ['!docs/.* @bob', 'src/a', 'wait'],
    ['auth/|.lock @bob', 'auth/key.ts', 'wait'],
    ['auth/|.lock @bob', 'src/auth/key.ts', 'allow'],
    ['/auth/.* @bob', 'auth/line\nbreak', 'wait'],
    ['.* @alice\nsrc/.* @bob', 'src/a', 'allow'],
  ])('on Gitea, %j for %s gives %s', (codeowners, path, verdict) => expectOwned('gitea', codeowners, [path], verdict));

  test('each owned path needs its owner, on both sides of a rename', async () => {
    const codeowners = '/a/ @alice\n/b/ @bob';
    await expectOwners({ codeowners, files: [file('a/x', { previousPath: 'b/x' })] }, 'wait', 'approval-missing');
    await expectOwners(
      { codeowners, files: [file('a/x'), file('b/x')], reviews: [review('alice'), review('bob')] },
      'allow',
    );
  });

  test('a change that nobody owns still needs an approval', () =>
    expectOwners({ codeowners: '/a/ @alice', reviews: [] }, 'wait', 'approval-missing'));

  test('a missing or broken file is unknown', async () => {
    await expectOwners({ codeowners: null }, 'hold', 'codeowners-unusable');
    await expectOwners({ codeowners: '*.go @bob', change: { forge: 'gitea' } }, 'hold', 'codeowners-unusable');
    await expectOwners({ codeowners: '/src/ @bob', change: { forge: 'gitea' } }, 'hold', 'codeowners-unusable');
    for (const codeowners of ['\n', '# Owners\r* @bob\r', Buffer.from('* @bob\n', 'utf16le').toString()])
      await expectOwners({ codeowners }, 'hold', 'codeowners-unusable');
  });
});
