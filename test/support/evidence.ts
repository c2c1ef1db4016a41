// Builders for the pure core: start from a change that is in order, and alter one fact.
import { allUnobserved } from '../../src/core/evidence/all-parts.ts';
import { forgeOf } from '../../src/forges/table.ts';
import { decide, observed, parsePolicy, unobserved } from '../../src/index.ts';
import { expectDecision, policyText } from './judging.ts';

export const H1 = '1'.repeat(40);
export const H2 = '2'.repeat(40);

/** Minutes after the head arrived, on Monday 4 January 2027 at noon. */
export const minute = (count) => new Date(Date.UTC(2027, 0, 4, 12) + count * 60_000).toISOString();

export const user = (login) => ({ login, id: 1, bot: login.endsWith('[bot]') });

export const file = (path, fields = {}) => ({
  path,
  previousPath: null,
  status: 'modified',
  additions: 1,
  deletions: 0,
  ...fields,
});

export const commit = (fields = {}) => ({
  sha: H2,
  message: 'Add a retry',
  author: 'coder',
  authorEmail: 'coder@example.invalid',
  writers: ['coder'],
  signedBy: null,
  merge: false,
  ...fields,
});

export const run = (name, state = 'success', fields = {}) => ({
  name,
  app: 'github-actions',
  appId: 15368,
  workflow: 'ci.yml',
  event: 'pull_request',
  suite: 'A',
  state,
  detail: state,
  triggeredAt: minute(0),
  startedAt: minute(1),
  completedAt: state === 'running' ? null : minute(2),
  ...fields,
});

export const review = (login, state = 'approved', fields = {}) => ({
  author: user(login),
  at: minute(5),
  body: '',
  editedAt: null,
  otherEditors: [],
  sequence: 1,
  state,
  commit: H2,
  canWrite: true,
  ...fields,
});

/** Pass a part's value, or an unobserved part. */
export function evidenceWith({ change = {}, ...altered } = {}) {
  const facts = {
    mergeability: 'clean',
    branchTip: H2,
    history: { headArrivedAt: minute(0), baseChangedAt: null },
    files: [file('src/app.ts')],
    specialFiles: [],
    commits: [commit()],
    checks: [run('test')],
    requiredChecks: [],
    reviews: [review('alice')],
    comments: [],
    threads: [],
    labels: [],
    labelEvents: [],
    teams: [],
    patches: null,
    proposedPolicy: null,
    ...altered,
  };
  return {
    ...allUnobserved(unobserved('the test gave none')),
    ...Object.fromEntries(
      Object.entries(facts).map(([name, value]) => [name, value?.observed === false ? value : observed(value)]),
    ),
    capabilities: forgeOf({ forge: 'github', ...change }).capabilities,
    readAt: minute(10),
    change: {
      forge: 'github',
      url: 'https://github.com/acme/shop/pull/7',
      repo: 'acme/shop',
      repoId: '1',
      defaultBranch: 'main',
      number: 7,
      title: 'Add a retry',
      author: user('coder'),
      state: 'open',
      draft: false,
      fork: false,
      head: H2,
      headBranch: 'retry',
      base: 'main',
      openedAt: minute(-60),
      ...change,
    },
  };
}

/** Gives `expectOn(facts, verdict, ...codes)` for one policy. `facts.now` sets the time. */
export function expectUnder(rules, rest = {}) {
  const policy = parsePolicy(policyText(rules, rest));
  return async ({ now = minute(10), ...facts }, verdict, ...codes) =>
    expectDecision(decide(await policy, evidenceWith(facts), now), verdict, ...codes);
}
