// One use of every rule kind, and evidence on which all of them pass.
import { keyOf as populationKey } from '../../src/features/track-record/core/rule/options.ts';
import { keyOf as transitionKey } from '../../src/features/evaluator/core/rule/options.ts';
import { observed, parsePolicy } from '../../src/index.ts';
import { commit, file, H1, H2, minute, review, run, user } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';
import { greptileSummary } from '../support/reviewer-bodies.ts';

const KEY = `MCowBQYDK2VwAyEA${'A'.repeat(43)}=`;
const DIGEST = 'd'.repeat(64);
const BOT = 'dependabot[bot]';
export const GREPTILE = { login: 'greptile-apps[bot]', id: 165735046, bot: true };

export const REQUIREMENTS = [
  { checks: { require: [{ name: 'test', app: 'github-actions' }], ignore: 'flaky', 'max-reruns': 1, deadline: '1h' } },
  { approvals: { count: 1 } },
  { approvals: { count: 2, from: ['@acme/core', 'bob'], carry: true } },
  { approvals: { from: 'codeowners' } },
  { review: { by: 'greptile', fallback: { by: 'copilot' } } },
  { review: { by: 'any' } },
  { threads: {} },
  { base: { 'max-behind': 1, green: true } },
  { change: { 'only-paths': 'src', 'max-lines': 10, 'max-files': 3, fork: false, base: 'main', authors: BOT } },
  { change: { paths: 'src/**', labels: 'safe' } },
  { freeze: { zone: 'Europe/Berlin', weekly: [{ from: 'Fri 16:00', to: 'Sun 08:00' }] } },
  { dependencies: { by: BOT, 'max-bump': 'minor' } },
  { 'sign-off': {} },
  { protections: { require: ['protected', 'gate-required', 'no-bypass', 'no-direct-push', 'no-deletion'] } },
  { expr: 'openThreads == 0 && !("risky" in labels) && checks.all(c, c.state != "failure")' },
  { 'track-record': { scores: 'scores.jsonl', 'min-rate': 0.9 } },
  { transition: { add: 'retry(', remove: 'once(' } },
  { verified: { keys: KEY, 'policy-sha256': DIGEST, 'verifier-sha256': DIGEST } },
];

async function optionsOf(kind) {
  const { rules } = await parsePolicy(policyText([{ id: 'only', ...REQUIREMENTS.find((each) => kind in each) }]));
  return rules[0].requirement.options as any;
}

export const greptilePost = (score, head = H2, fields = {}) => ({
  author: GREPTILE,
  at: minute(5),
  body: greptileSummary(score, head),
  editedAt: null,
  otherEditors: [],
  ...fields,
});

const sample = { passed: 100, total: 100 };
const tally = {
  origin: { name: 'scores.jsonl', commit: H1, sha256: DIGEST },
  until: minute(10),
  outcomes: sample,
  byLabeller: { human: sample, model: { passed: 0, total: 0 } },
  newest: minute(0),
  unreadable: { count: 0, examples: [] },
  unjudged: 0,
  leftOut: { repeated: 0, future: 0, older: 0, otherCohort: 0, otherLabeller: 0, unproven: 0 },
};
const comparison = {
  files: 1,
  add: [{ text: 'retry(', before: 0, after: 1, in: [] }],
  remove: [{ text: 'once(', before: 1, after: 0, in: [] }],
  outside: [],
  mergeBase: H1,
  plan: null,
};
const message = 'Bumps left-pad from 1.1.0 to 1.2.0.\n\nSigned-off-by: Bot <bot@example.invalid>';
const pins = { policy: DIGEST, verifier: DIGEST, trust: null, profile: 'basic' };

export const PASSING_FACTS = {
  change: { author: user(BOT) },
  files: [file('src/app.ts')],
  commits: [commit({ message, author: BOT, writers: [BOT], signedBy: BOT, authorEmail: 'bot@example.invalid' })],
  checks: [run('test')],
  reviews: [review('alice'), review('bob', 'approved', { sequence: 2 })],
  comments: [greptilePost(5)],
  behind: 1,
  baseChecks: [run('test')],
  labels: ['safe'],
  teams: [{ name: '@acme/core', members: observed(['alice']) }],
  codeowners: '/src/ @alice\n',
  protection: { protected: true, directPushBlocked: true, deletionBlocked: true, gateRequired: true, bypassers: [] },
  trackRecords: [{ population: populationKey((await optionsOf('track-record')).population), tally: observed(tally) }],
  transitions: [{ transition: transitionKey(await optionsOf('transition')), comparison: observed(comparison) }],
  verifications: {
    results: [
      {
        source: 'a file',
        postedAt: null,
        key: KEY,
        at: minute(5),
        head: H2,
        base: H1,
        verdict: 'pass',
        reasons: [],
        ...pins,
      },
    ],
    refused: [],
    mergeBase: H1,
  },
};
