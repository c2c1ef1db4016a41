// The model of docs/checks.md on untidy histories: jobs that still run, start late or are cancelled, and commit statuses.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide, parsePolicy } from '../../src/index.ts';
import { evidenceWith, minute, run } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';

const NAMES = ['build', 'test', 'lint'];
const RESULTS = ['success', 'failure', 'running', 'skipped', 'cancelled'];
const policy = await parsePolicy(policyText([{ id: 'ci', checks: {} }]));
const isAllowed = (checks) => decide(policy, evidenceWith({ checks }), minute(600)).verdict === 'allow';
const holds = (property: fc.IProperty<any>) => fc.assert(property, { seed: 20270104, numRuns: 1000 });
/** Green is common, or hardly any history would be allowed. */
const result = fc.oneof(fc.constantFrom('success', 'skipped'), fc.constantFrom(...RESULTS));

const checkOf = (name, outcome, start, fields) =>
  run(name, outcome === 'cancelled' ? 'failure' : outcome, {
    ...(outcome === 'cancelled' && { cancelled: true }),
    startedAt: minute(start),
    completedAt: outcome === 'running' ? null : minute(start + 0.5),
    ...fields,
  });

/** A job may start after others of its run have ended. */
const suite = fc.record({
  event: fc.constantFrom('push', 'pull_request'),
  jobs: fc.dictionary(fc.constantFrom(...NAMES), fc.record({ result, delay: fc.nat(3) }), { minKeys: 1, maxKeys: 3 }),
});
const suites = fc.array(suite, { minLength: 1, maxLength: 4 });
const jobsOf = (history) =>
  history.flatMap(({ event, jobs }, index) =>
    Object.entries<any>(jobs).map(([name, job]) =>
      checkOf(name, job.result, index * 5 + job.delay, { event, suite: String(index) }),
    ),
  );

test('nothing is allowed while a job has failed or still runs, and no later run of its event has passed it', () => {
  let allowed = 0;
  holds(
    fc.property(suites, (history) => {
      const checks = jobsOf(history);
      if (!isAllowed(checks)) return;
      allowed++;
      const isPassedLater = ({ name, event }, index) =>
        checks.slice(index).some((other) => other.name === name && other.event === event && other.state === 'success');
      const isOpen = ({ state, cancelled }) => state === 'running' || (state === 'failure' && !cancelled);
      expect(checks.filter((check, index) => isOpen(check) && !isPassedLater(check, index))).toEqual([]);
    }),
  );
  expect(allowed).toBeGreaterThan(200);
});

test('a later run of another job changes no verdict of a run that is red, running or cancelled', () => {
  let stopped = 0;
  holds(
    fc.property(suite, ({ jobs }) => {
      const first = { event: 'pull_request', jobs };
      if (jobsOf([first]).every(({ state }) => state === 'success' || state === 'skipped')) return;
      stopped++;
      const skips = Object.fromEntries(NAMES.map((name) => [name, { result: 'skipped', delay: 0 }]));
      const labelled = { event: 'pull_request', jobs: { ...skips, label: { result: 'success', delay: 0 } } };
      expect(isAllowed(jobsOf([first, labelled]))).toBe(false);
    }),
  );
  expect(stopped).toBeGreaterThan(200);
});

test('the order in which runs are listed changes nothing', () =>
  holds(
    fc.property(suites, (history) => {
      expect(isAllowed(jobsOf(history).toReversed())).toBe(isAllowed(jobsOf(history)));
    }),
  ));

const status = fc.record({ by: fc.constantFrom('ci', 'coder'), name: fc.constantFrom('test', 'lint'), result });

/** Of one account's statuses of one name. */
function plainResult(results: string[]) {
  const [last, found] = [results.at(-1), results.findLast((each) => each === 'success' || each === 'failure')];
  return last === 'skipped' ? (found ?? last) : last;
}

test('commit statuses are allowed just when a plain version allows them', () =>
  holds(
    fc.property(fc.array(status, { minLength: 1, maxLength: 6 }), (posts) => {
      const source = { appId: null, workflow: null, event: null, suite: null, triggeredAt: null };
      const checks = posts.map((post, index) => checkOf(post.name, post.result, index, { ...source, app: post.by }));
      const results = posts.map(({ by, name }) =>
        plainResult(posts.filter((post) => post.by === by && post.name === name).map((post) => post.result)),
      );
      const isGreen = results.includes('success') && results.every((each) => each === 'success' || each === 'skipped');
      expect(isAllowed(checks)).toBe(isGreen);
      expect(isAllowed(checks.toReversed())).toBe(isGreen);
    }),
  ));
