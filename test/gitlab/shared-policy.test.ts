// One floor, bound once for GitHub and once for GitLab, and the same facts on each.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { check } from '../../src/index.ts';
import { ROOT, scratchFolder } from '../support/cli.ts';
import { expectDecision, worldWith } from '../support/judging.ts';
import { fullsendReport, fullsendRisk } from '../support/reviewer-bodies.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';

const BASE_POLICY = readFileSync(join(ROOT, 'examples/shared/floor.yml'), 'utf8');
const SENSITIVE = { 'auth/key.ts': 'export {};\n' };
let sides;

async function sideOf(forge, checkName) {
  const library = await forge.world();
  const commit = await library.commit({ 'floor.yml': BASE_POLICY });
  const pin = {
    repo: new URL(library.repoUrl).pathname.slice(1),
    path: 'floor.yml',
    commit,
    sha256: sha256(BASE_POLICY),
  };
  const owners = library.team('security', ['bob']);
  const bindings = { checks: [checkName], owners: [owners], reviewer: library.login('fullsend') };
  return { forge, checkName, world: await worldWith(forge, [], { extends: [{ ...pin, with: bindings }] }) };
}

beforeAll(async () => {
  vi.stubEnv('XDG_CACHE_HOME', scratchFolder());
  sides = [await sideOf(await startGitHub(), 'build'), await sideOf(await startGitLab(), 'rspec')];
});
afterAll(() => Promise.all(sides.map(({ forge }) => forge.stop())));

async function judge({ world, checkName }, facts) {
  const { files = { 'src/app.ts': 'export {};\n' }, ci = 'success', risk = (head) => fullsendRisk(1, head) } = facts;
  const change = await world.open(files);
  await change.comment('fullsend', fullsendReport(change.head));
  await change.review('fullsend', 'approve');
  const assessment = risk && (await change.comment('fullsend', risk(change.head)));
  await facts.later?.(change, assessment);
  if (ci) await change.check(checkName, ci);
  return check(change.url, { env: world.env });
}

test.each([
  ['all in order', {}, 'allow'],
  ['no CI yet', { ci: null }, 'wait', 'check-missing'],
  ['running CI', { ci: 'running' }, 'wait', 'check-running'],
  ['red CI', { ci: 'failure' }, 'hold', 'check-failed'],
  ['a skipped required check', { ci: 'skipped' }, 'hold', 'check-skipped'],
  ['no risk assessment', { risk: null }, 'hold', 'review-risk-unknown'],
  ['a risk assessment that names no commit', { risk: () => fullsendRisk(1) }, 'hold', 'review-risk-unknown'],
  ['a high risk', { risk: (head) => fullsendRisk(4, head) }, 'hold', 'review-risk-high'],
  [
    'a risk that the author lowered',
    {
      risk: (head) => fullsendRisk(4, head),
      later: (change, note) => note.edit('coder', fullsendRisk(1, change.head)),
    },
    'hold',
    'review-edited',
  ],
  ['a push after the review', { later: (change) => change.push({ 'late.ts': '1\n' }) }, 'wait', 'review-stale'],
  [
    'a request for changes',
    { later: (change) => change.review('bob', 'request-changes') },
    'hold',
    'changes-requested',
  ],
  [
    'a sensitive path that another approved',
    { files: SENSITIVE, later: (change) => change.review('alice', 'approve') },
    'wait',
    'approval-missing',
  ],
  [
    'a sensitive path that an owner approved',
    { files: SENSITIVE, later: (change) => change.review('bob', 'approve') },
    'allow',
  ],
])('%s gives the same results on GitHub and GitLab', async (_name, facts, verdict, ...codes) => {
  const [github, gitlab] = await Promise.all(sides.map((side) => judge(side, facts)));
  const resultsOf = ({ results }) => results.map(({ id, status, code }) => ({ id, status, code }));
  expectDecision(gitlab, verdict, ...codes);
  expect(resultsOf(gitlab)).toEqual(resultsOf(github));
});
