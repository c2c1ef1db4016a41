import { describe, expect, test } from 'vitest';
import { parsePolicy, unobserved } from '../../src/index.ts';
import { commit, file, run, expectUnder } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';

describe('freeze', () => {
  const freeze = {
    zone: 'Europe/Berlin',
    weekly: [{ from: 'Fri 16:00', to: 'monday 8:00' }],
    dates: [{ from: '2027-12-21', to: '2027-12-22' }],
  };
  const expectFreeze = expectUnder([{ id: 'freeze', freeze }]);

  test.each([
    ['2027-01-08T14:59:59Z', 'allow', '2027-01-08T15:00:00.000Z'],
    ['2027-01-08T15:00:00Z', 'wait', '2027-01-11T07:00:00.000Z'],
    ['2027-01-11T06:59:59.500Z', 'wait', '2027-01-11T07:00:00.000Z'],
    ['2027-01-11T07:00:00Z', 'allow', '2027-01-15T15:00:00.000Z'],
    // Summer time begins during this one.
    ['2027-03-27T12:00:00Z', 'wait', '2027-03-29T06:00:00.000Z'],
    ['2027-12-20T22:59:59Z', 'allow', '2027-12-20T23:00:00.000Z'],
    ['2027-12-20T23:00:00Z', 'wait', '2027-12-22T23:00:00.000Z'],
    ['2027-12-22T23:00:00Z', 'allow', '2027-12-24T15:00:00.000Z'],
  ])('at %s gives %s, until %s', async (now, verdict, retryAt) => {
    expect((await expectFreeze({ now }, verdict, ...(verdict === 'wait' ? ['frozen'] : []))).retryAt).toBe(retryAt);
  });

  test('a branch name grants no exemption', () =>
    expectFreeze(
      { now: '2027-01-09T12:00:00Z', change: { fork: true, headBranch: 'release-plz-x' } },
      'wait',
      'frozen',
    ));

  test.each([
    [{ zone: 'Mars/Base' }, 'Not a time zone'],
    [{ weekly: [{ from: 'Fr 4pm', to: 'Mon 08:00' }] }, 'Not a day and a time'],
    [{ dates: [{ from: '01/02/2027', to: '2027-02-30' }] }, /from: Not a date.*\n.*to: Not a date/],
    [{ dates: [{ from: '2027-02-02', to: '2027-02-01' }] }, 'Ends before it starts'],
    [{ weekly: [], dates: [] }, 'Has no window'],
  ])('%j is refused', (mistake, message) =>
    expect(parsePolicy(policyText([{ id: 'f', freeze: { ...freeze, ...mistake } }]))).rejects.toThrow(message),
  );
});

describe('expr', () => {
  const expectExpr = (expr) => expectUnder([{ id: 'expr', expr }]);

  test('sees the evidence, with superseded runs and stale approvals left out', () =>
    expectExpr(
      'files.all(f, f.path.startsWith("src/") && f.additions < 2) && approvers == ["alice"] && checks.size() == 1 && openThreads == 0' +
        ' && !("wip" in labels) && commits[0].author == change.author && now - change.openedAt > duration("1h")',
    )({ checks: [run('test', 'failure', { sequence: 1 }), run('test', 'success', { sequence: 2 })] }, 'allow'));

  test('false fails; an error and unobserved evidence are unknown', async () => {
    await expectExpr('change.fork')({}, 'hold', 'expr-false');
    await expectExpr('labels[3] == "x"')({}, 'hold', 'expr-error');
    await expectExpr('!labels.exists(l, l == "wip")')({ labels: unobserved('cut') }, 'hold', 'evidence-unobserved');
  });

  test("matches is RE2's, inside loops too, and does not backtrack", async () => {
    await expectExpr('files.all(f, f.path.matches("^\\\\pL+/(?i:APP)"))')({}, 'allow');
    await expectExpr('change.title.matches("^(a+)+$")')(
      { change: { title: `${'a'.repeat(200)}!` }, files: [file('a')] },
      'hold',
      'expr-false',
    );
  });

  test.each([
    ['files.all(f, f.pth == "")', /pth/],
    ['filez.size() > 0', /filez/],
    ['files.size()', /not true or false/],
    ['change.title >', /expr/],
    ['change.title.matches(change.base)', /written out/],
    ['change.title.matches("(?=a)")', /error parsing regexp/],
    ['files.all(a, files.all(b, files.all(c, true)))', /nest/],
  ])('%s is refused when the policy is read', (expr, message) =>
    expect(parsePolicy(policyText([{ id: 'e', expr }]))).rejects.toThrow(message),
  );
});

test("sign-off needs each author's own line", async () => {
  const expectSigned = expectUnder([{ id: 'dco', 'sign-off': {} }]);
  const signed = (email) => commit({ message: `Add\r\n\r\nSigned-off-by: Coder <${email}>\r\n` });
  await expectSigned({ commits: [signed('Coder@example.invalid'), commit({ merge: true })] }, 'allow');
  await expectSigned({ commits: [signed('other@example.invalid')] }, 'hold', 'sign-off-missing');
  await expectSigned({ commits: [signed('coder@example.invalid'), commit()] }, 'hold', 'sign-off-missing');
  await expectSigned({ commits: [] }, 'hold', 'sign-off-missing');
});

test('protections tells a breach from what the token cannot see', async () => {
  const expectUsual = expectUnder([{ id: 'base', protections: {} }]);
  const sound = {
    protected: true,
    gateRequired: true,
    bypassers: [],
    directPushBlocked: false,
    deletionBlocked: false,
  };
  await expectUsual({ protection: sound }, 'allow');
  await expectUsual({ protection: { ...sound, bypassers: null } }, 'hold', 'protection-hidden');
  await expectUsual(
    { protection: { protected: false, gateRequired: false, bypassers: ['administrators'] } },
    'hold',
    'base-unprotected',
    'bypass-allowed',
    'gate-not-required',
  );
  await expectUnder([{ id: 'base', protections: { require: 'no-bypass' } }])(
    { protection: { ...sound, protected: false } },
    'hold',
    'bypass-allowed',
  );
  await expectUnder([{ id: 'base', protections: { require: ['no-direct-push', 'no-deletion'] } }])(
    { protection: sound },
    'hold',
    'deletion-allowed',
    'direct-push-allowed',
  );
});
