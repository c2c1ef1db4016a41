// Every request of a check is spoiled in every way, one at a time.
import { expect, test } from 'vitest';
import { HeadlockError } from '../../src/core/errors.ts';
import { pace } from '../../src/system/retry.ts';
import { describeFaultContract } from '../contract/faults.ts';
import { APPROVED, CI } from '../support/judging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { dropElement, FAULTS, failField, fieldPaths, listPaths, rateLimit, respond } from '../worlds/tap.ts';
import { useGitLab } from './support.ts';

// Retries still happen, without their pauses.
pace.factor = 0;

const { opened, tapped } = useGitLab();

describeFaultContract('GitLab stand-in', startGitLab);

const RULES = [
  CI,
  APPROVED,
  { id: 'ai', review: { by: 'greptile', account: 'greptile' } },
  { id: 'threads', threads: {} },
  { id: 'risky', when: { labels: ['risky'] }, approvals: { count: 2 } },
];

/** Each is one fact away from allow, so that losing that fact would show. The pattern finds the answers that hold it. */
const FLAWS = {
  'a red job': [/"scan"|"source":"push"/, ({ branch }) => branch.job('scan', 'failed', { allowFailure: true })],
  'a red child': [/"scan"|parent_ids/, ({ child }) => child.job('scan', 'failed')],
  'a red status': [/"scan"/, ({ change }) => change.check('scan', 'failure', { by: 'bob' })],
  'a red status check': [/compliance|status_checks_passed/, ({ change }) => change.check('compliance', 'failure')],
  'a guarded file': [
    /CODEOWNERS/,
    async ({ change, pass }) => {
      await change.push({ 'z/CODEOWNERS': '* @coder\n' }, { by: 'alice' });
      await pass();
    },
  ],
  'a request for changes': [/"bob"/, ({ change }) => change.review('bob', 'request-changes')],
  'a stale approval': [
    /"alice"|head_commit_sha/,
    async ({ change, pass }) => {
      await change.push({ 'late.ts': '1\n' });
      await pass({ approve: false });
    },
  ],
  'a worse review': [/2\/5/, ({ change }) => change.comment('greptile', greptileSummary(2, change.head))],
  'an open thread': [/A question/, ({ change }) => change.thread('bob', 'src/app.ts')],
  'a label': [/risky/, ({ change }) => change.label('risky')],
};

async function arrange(flaw?) {
  const { world, change } = await opened(RULES);
  await world.protect('main', { requiredChecks: ['compliance'] });
  async function pass({ approve = true } = {}) {
    const [branch, merged] = [change.pipeline('branch'), change.pipeline('merged-results')];
    const child = merged.trigger('child');
    branch.job('lint', 'success');
    child.job('test', 'success');
    await change.check('compliance', 'success');
    await change.comment('greptile', greptileSummary(5, change.head));
    if (approve) await change.review('alice', 'approve');
    return { branch, child };
  }
  const pipelines = await pass();
  await flaw?.({ change, pass, ...pipelines });
  const proxy = await tapped(world);
  const verdictOf = () =>
    proxy.check(change).then(
      ({ verdict }) => verdict,
      (error) => (error instanceof HeadlockError ? 'refused' : Promise.reject(error)),
    );
  const clean = await verdictOf();
  const requests = [...proxy.requests];
  async function verdictWith(request, fault) {
    proxy.clear();
    proxy.fail(({ path, body }) => path === request.path && body === request.body, fault);
    return verdictOf();
  }
  return { change, proxy, clean, requests, verdictOf, verdictWith };
}

test('a change that would be allowed is not, once any read that it rests on fails', async () => {
  const { clean, requests, verdictWith } = await arrange();
  const faults = {
    '500': FAULTS['500'],
    'long rate limit': rateLimit({ seconds: 600 }),
    '401': respond(401, { message: '401 Unauthorized' }),
    '403': respond(403, { message: '403 Forbidden' }),
    '404': respond(404, { message: '404 Project Not Found' }),
    empty: respond(200, {}),
    null: respond(200, null),
  };
  const allowed = [];
  for (const request of requests) {
    for (const [name, fault] of Object.entries(faults))
      if ((await verdictWith(request, fault)) === 'allow') allowed.push(`${name} ${request.path}`);
  }
  expect([clean, requests.length > 15, allowed]).toEqual(['allow', true, []]);
});

test.each(Object.keys(FLAWS))('no dropped element or null field hides %s', async (name) => {
  const [mark, flaw] = FLAWS[name];
  const { clean, requests, verdictWith } = await arrange(flaw);
  const carriers = requests.filter(({ response }) => mark.test(response.body));
  const allowed = [];
  for (const request of carriers) {
    const json = JSON.parse(request.response.body);
    const faults = [
      ...listPaths(json).flatMap((path) =>
        [0, -1].map((index) => [`drop ${path.join('.')}`, dropElement(path, index)]),
      ),
      ...fieldPaths(json)
        .filter((path) => !/\d/.test(path.at(-1)) && !['author', 'pageInfo'].includes(path.at(-1)))
        .map((path) => [`null ${path.join('.')}`, failField(path, { silent: true })]),
      ['error', failField()],
    ];
    for (const [what, fault] of faults)
      if ((await verdictWith(request, fault)) === 'allow') allowed.push(`${String(what)} in ${request.path}`);
  }
  expect([clean === 'allow', carriers.length > 0, allowed]).toEqual([false, true, []]);
});

test('a push at any point of the reading never gets the new head allowed', async () => {
  const { requests } = await arrange();
  const outcomes = new Set();
  for (let number = 1; number <= requests.length; number++) {
    const { change, proxy } = await arrange();
    const judged = change.head;
    proxy.clear();
    proxy.before(number, () => change.push({ 'late.ts': '1\n' }));
    const { verdict, head } = await proxy.check(change);
    outcomes.add(verdict === 'allow' && head !== judged ? 'wrong' : 'safe');
  }
  expect([...outcomes]).toEqual(['safe']);
});

test('a rate limit says when to come back, and a passing fault is ridden out', async () => {
  const { change, proxy, verdictOf } = await arrange();
  proxy.clear();
  proxy.fail(/graphql/, '500', { times: 2 });
  expect(await verdictOf()).toBe('allow');
  proxy.fail(/pipelines/, rateLimit({ seconds: 600 }));
  const { verdict, retryAt } = await proxy.check(change);
  expect([verdict, Date.parse(retryAt) > Date.now() + 500_000]).toEqual(['hold', true]);
});
