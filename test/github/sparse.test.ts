// GitHub's schema lets most fields be null. A null that hides nothing must not hold, and none may hide a reason to.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { APPROVED, CI, expectDecision, messagesOf, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { editJson, tap } from '../worlds/tap.ts';

const OPTIONAL = [
  'databaseId app conclusion startedAt completedAt submittedAt',
  'signature committer user email userContentEdits headRef headRepository refUpdateRule requiredStatusChecks',
].flatMap((names) => names.split(' '));

let forge;
beforeAll(async () => {
  forge = await startGitHub();
});
afterAll(() => forge.stop());

function blank(value) {
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    const isResultOfRun = key === 'conclusion' && 'name' in value;
    if (OPTIONAL.includes(key) && !isResultOfRun) value[key] = null;
    else blank(value[key]);
  }
}

async function judged(world, change, edit, token = world.token('reader')) {
  const wire = await tap(world);
  wire.fail(/graphql/, editJson(edit));
  return check(wire.url(change.url), { env: { ...wire.env, GH_ENTERPRISE_TOKEN: token } }).finally(() => wire.stop());
}

const refusing = (...path) => ({
  type: 'FORBIDDEN',
  message: 'Resource not accessible by integration',
  path: ['repository', 'pullRequest', ...path],
});

test('with the optional fields null, the verdicts are those of the full answer', async () => {
  const world = await worldWith(forge, [CI, APPROVED]);
  const change = await readyChange(world);
  expectDecision(await judged(world, change, blank), 'allow');
  await world.protect('main', { requiredChecks: ['scan'] });
  change.suite({ workflow: 'Slow' });
  change.suite({ workflow: 'Other', runs: { test: 'failure' } });
  await change.review('bob', 'request-changes');
  const reasons = ['changes-requested', 'check-failed', 'check-missing', 'check-running'];
  expectDecision(await judged(world, change, blank, world.token('owner')), 'hold', ...reasons);
});

test('a token that may bypass classic protection but not read it still sees what it requires', async () => {
  const world = await worldWith(forge, [CI]);
  const change = await readyChange(world);
  await world.protect('main', { requiredChecks: ['scan'] });
  const decision = await judged(world, change, (answer) => {
    Object.assign(answer.data.repository.pullRequest.baseRef, { refUpdateRule: null, branchProtectionRule: null });
    answer.errors = [refusing('baseRef', 'branchProtectionRule')];
  });
  expectDecision(decision, 'wait', 'check-missing');
});

test('a refused field and a null list are named', async () => {
  const world = await worldWith(forge, [CI]);
  const decision = await judged(world, await readyChange(world), (answer) => {
    answer.data.repository.pullRequest.baseRef.rules = null;
    answer.errors = [refusing('lastCommit', 'nodes', 0, 'commit', 'checkSuites', 'nodes', 0, 'workflowRun')];
  });
  expect(messagesOf(expectDecision(decision, 'hold', 'evidence-unobserved'))).toMatch(
    /by integration \(workflowRun\).*no list of rules/,
  );
});
