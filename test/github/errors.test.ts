import { expect, onTestFinished, test } from 'vitest';
import { at, Failure, isFailure, isRateLimit, plant, tolerating } from '../../src/forges/github/answer.ts';
import { APPROVED, CI, readyChange, worldWith } from '../support/judging.ts';
import { judged, useGitHub } from './reading.ts';

const forge = useGitHub();

function failing(field, type) {
  forge().site.failingFields.set(field, type);
  onTestFinished(() => forge().site.failingFields.clear());
}

test.each([
  ['PullRequestReview.commit', 'FORBIDDEN', 'forbidden'],
  ['PullRequestReview.commit', 'RESOURCE_LIMITS_EXCEEDED', 'unavailable'],
  // It may not be null, so the whole review is.
  ['PullRequestReview.state', 'FORBIDDEN', 'forbidden'],
  ['PullRequestReview.state', 'SERVICE_UNAVAILABLE', 'unavailable'],
])('%s failing with %s leaves only the reviews unobserved, as %s', async (field, type, kind) => {
  const world = await worldWith(forge(), [CI, APPROVED]);
  const change = await readyChange(world);
  failing(field, type);
  const { evidence, decision } = await judged(world, change);
  expect([evidence.reviews, evidence.checks.observed]).toMatchObject([{ observed: false, kind }, true]);
  expect(decision.verdict).not.toBe('allow');
});

test('a policy whose text cannot be found is not taken for an absent one', async () => {
  const world = await worldWith(forge(), [CI]);
  const change = await readyChange(world);
  failing('Blob.isTruncated', 'NOT_FOUND');
  expect((await judged(world, change)).decision.verdict).not.toBe('allow');
});

test('a field that the server lacks is unsupported', async () => {
  const world = await worldWith(forge(), [CI]);
  const change = await readyChange(world);
  forge().site.missingFields.add('Ref.rules');
  onTestFinished(() => forge().site.missingFields.clear());
  await expect(judged(world, change)).rejects.toMatchObject({ kind: 'unsupported', field: 'rules' });
});

test('only the named error on the named field is tolerated', () => {
  const data = { nodes: Array.from({ length: 5 }, () => ({ app: null, run: null })) };
  const report = (type, ...path) => plant(data, ['nodes', ...path], new Failure(type, 'No.'));
  report('FORBIDDEN', 0, 'app');
  report('NOT_FOUND', 1, 'app');
  report('FORBIDDEN', 2, 'run');
  report('FORBIDDEN', 3, 'app', 'slug');
  report('SERVICE_UNAVAILABLE', 4, 'app');
  report('FORBIDDEN', 4, 'app');
  const nodes: any = at(tolerating(data, 'app', 'FORBIDDEN'), 'nodes');
  expect(nodes.map(({ app, run }) => (app ?? run) instanceof Failure)).toEqual([false, true, true, true, true]);
  expect(isFailure(at(data, 'nodes', 0, 'app'), 'FORBIDDEN')).toBe(true);
});

test("an error's type outranks its words", () => {
  const errors = [
    { type: 'NOT_FOUND', message: "Could not resolve file for path 'rate limit.md'." },
    { type: 'RATE_LIMITED', message: 'Later.' },
    { message: 'You have exceeded a secondary rate limit.' },
  ];
  expect(errors.map(isRateLimit)).toEqual([false, true, true]);
});
