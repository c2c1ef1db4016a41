import { afterAll, beforeAll, expect, test } from 'vitest';
import { Selector } from '../../src/core/rules/checks/selector.ts';
import { diagnose } from '../../src/gate/setup/doctor.ts';
import { assessOwnQueue } from '../../src/gate/setup/own-queue-findings.ts';
import { readyChange } from '../support/judging.ts';
import { grantingWorld } from '../support/merging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

let github;
let gitlab;
beforeAll(async () => void ([github, gitlab] = await Promise.all([startGitHub(), startGitLab()])));
afterAll(() => Promise.all([github.stop(), gitlab.stop()]));

const codeIn = async (world) =>
  (await diagnose(world.repoUrl, { env: world.env })).results.find(({ id }) => id === 'queue').code;

async function withTriggers(on: string) {
  const files = { '.github/workflows/ci.yml': `on: ${on}\njobs: {}\n` };
  const world = await grantingWorld(github, { landing: 'queue', files });
  await readyChange(world);
  return world;
}

test.each([
  ['[pull_request, push]', 'passed'],
  ['{ pull_request: , push: { branches: [main, "headlock/queue/**"] } }', 'passed'],
  ['{ push: { branches-ignore: [docs] } }', 'passed'],
  ['pull_request', 'queue-trigger-missing'],
  ['{ push: { branches: ["headlock/queue/*"] } }', 'queue-trigger-missing'],
  ['{ push: { tags: ["v*"] } }', 'queue-trigger-missing'],
])('a workflow on %s: %s', async (on, code) => {
  expect(await codeIn(await withTriggers(on))).toBe(code);
});

test('a base that takes only heads that are up to date does not fit', async () => {
  const world = await withTriggers('push');
  world.ruleset({ requiredChecks: ['test'], strict: true });
  expect(await codeIn(world)).toBe('queue-up-to-date');
});

test('on GitLab, merge request pipelines show nothing of pushes, and fast-forward merges do not fit', async () => {
  const world = await grantingWorld(gitlab, { landing: 'queue' });
  await readyChange(world);
  expect(await codeIn(world)).toBe('queue-trigger-unseen');
  world.configure({ mergeMethod: 'ff' });
  expect(await codeIn(world)).toBe('queue-up-to-date');
});

test.each([
  ['CI / test (pull_request)', 'queue-check-event'],
  ['CI / test (*)', 'passed'],
  ['test', 'passed'],
])("a job of Gitea's that is required as %s: %s", (name, code) => {
  const run = { name: 'CI / test (pull_request)', job: 'test', workflow: 'CI', event: 'pull_request' };
  const setup = { workflows: [{ names: ['ci.yml', 'CI'], runsOnQueue: true }], pushed: [], requiresUpToDate: false };
  expect(assessOwnQueue(setup, [Selector.parse(name)], [run] as never).code).toBe(code);
});
