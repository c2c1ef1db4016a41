// What a newcomer would type first either works, or is answered with the right spelling.
import { expect, test } from 'vitest';
import { headlock, ROOT, scratchFile } from '../support/cli.ts';

test.each([
  [['lint'], /headlock policy lint/],
  [['init'], /headlock policy init/],
  [['export'], /headlock ledger export.*headlock policy export/],
  [['chek'], /Did you mean check/],
  [['check', 'my-branch'], /not a pull request's URL or number/],
  [['merge', 'acme/shop#7'], /not a pull request's URL or number/],
  [['sweep', 'acme/shop'], /not a repository's URL/],
  [['policy', 'lint'], /There is no \.headlock\.yml here.*headlock policy init/s],
  [['policy', 'pin', 'acme/policies/agents.yml'], /policy pin REPO PATH/],
  [['calibrate', `${ROOT}examples/evidence/clean.json`], /saved evidence.*evidence: /s],
  [['audit', '--offline', '--all', '--since', '6m'], /minutes.*180d/s],
  [['trust', 'pick', 'codex,claude-code'], /spaces/],
])('headlock %j', async (args, advice) => {
  const { exitCode, stderr } = await headlock(args);
  expect(stderr).toMatch(advice);
  expect(exitCode).toBe(2);
});

test.each([
  ['{ version: 1, profile: basic, steps: [] }', /headlock verify/],
  ['{ version: 1, cases: [] }', /headlock calibrate/],
  ['{ version: 1, candidates: [] }', /headlock calibrate/],
])('policy lint names the command that reads %s', async (text, advice) => {
  const { exitCode, stdout } = await headlock(['policy', 'lint', scratchFile('other.yml', text)]);
  expect(stdout).toMatch(advice);
  expect(exitCode).toBe(2);
});
