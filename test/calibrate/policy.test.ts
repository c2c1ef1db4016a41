import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { calibratePolicy } from '../../src/core/calibration/calibrate.ts';
import { sha256 } from '../../src/core/digest.ts';
import { compilePolicy } from '../../src/core/policy/policy.ts';
import { fileSource } from '../../src/core/policy/source.ts';
import { REVIEWERS } from '../../src/core/reviewers/index.ts';
import { withCapabilities } from '../../src/forges/table.ts';
import { observed, parsePolicy } from '../../src/index.ts';
import { evidenceOf } from '../../src/gate/calibrate/facts.ts';
import { readSavedEvidence } from '../../src/core/evidence/saved.ts';
import { CaseFacts } from '../../src/gate/calibrate/schema.ts';
import { PASSING_FACTS, REQUIREMENTS } from '../core/every-kind.ts';
import { headlock, ROOT, scratchFolder } from '../support/cli.ts';
import { evidenceWith } from '../support/evidence.ts';
import { APPROVED, CI, policyText, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { tap } from '../worlds/tap.ts';

const EXAMPLES = join(ROOT, 'examples/policies');
const PINNED = { id: 'ci', checks: { require: [{ name: 'test', app: 'github-actions' }] } };
const READY = { name: 'ready', facts: { checks: { test: 'success' }, approvals: ['alice'] }, expect: 'allow' };

function calibrate(rules, cases, args = ['--format', 'json'], files = {}) {
  const cwd = scratchFolder();
  const all = {
    '.headlock.yml': policyText(rules),
    '.headlock.cases.yml': typeof cases === 'string' ? cases : stringify({ version: 1, cases }),
    ...files,
  };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(cwd, name), text);
  return headlock(['calibrate', ...args], { cwd });
}
const names = (decoys) => decoys.map(({ decoy }) => decoy);

test.for(readdirSync(EXAMPLES).filter((name) => /^[\w-]+\.yml$/.test(name)))('%s is calibrated', async (name) => {
  const { exitCode, stdout } = await headlock(['calibrate', join(EXAMPLES, name.replace('.yml', '.cases.yml'))]);
  expect(exitCode, stdout).toBe(0);
  expect(stdout).toMatch(/^CALIBRATED[^]* 0 leaked[^]*grants nothing/m);
});

test.for(REQUIREMENTS)('%j stops each of its own decoys', async (requirement) => {
  const policy = await parsePolicy(policyText([{ id: 'only', ...requirement }]));
  const only = allowed(evidenceWith(PASSING_FACTS));
  // Nothing is known of what an expression means, so only a written case can show that it matters.
  const neverDecisive = 'expr' in requirement ? ['only'] : [];
  expect(calibratePolicy(policy, [only])).toMatchObject({ leaked: [], explained: [], unexercised: [], neverDecisive });
});

test.for([...REVIEWERS.map(({ name }) => name), 'other-bot'])('a case can state a verdict of %s', async (by) => {
  const saying = (fields, verdict, reason?) => ({
    name: verdict,
    facts: { 'ai-reviews': [{ by, ...fields }] },
    expect: verdict,
    reason,
  });
  const cases = [saying({}, 'allow'), saying({ findings: 2 }, 'hold'), saying({ stale: true }, 'wait')];
  const { exitCode, stdout } = await calibrate([{ id: 'ai', review: { by } }], cases, []);
  expect(exitCode, stdout).toBe(0);
});

const allowed = (evidence) => ({ name: 'a', evidence, expected: { verdict: 'allow', reasons: [] } }) as const;
const calibrateFacts = (policy, ...facts) =>
  calibratePolicy(
    policy,
    facts.map((each) => allowed(evidenceOf(CaseFacts.parse({ ...READY.facts, ...each })))),
  );

test.for([
  ['at-90', 238],
  ['at-99', 1000],
] as const)('the track record %s is calibrated', async ([name, passed]) => {
  const read = (file) => readFileSync(join(ROOT, 'examples/track-record', file), 'utf8');
  const evidence: any = withCapabilities(
    readSavedEvidence(JSON.parse(read('evidence.json')), 'evidence.json').evidence,
  );
  evidence.trackRecords.value[0].tally.value.outcomes = { passed, total: Math.max(passed, 254) };
  expect(calibratePolicy(await parsePolicy(read(`${name}.yml`)), [allowed(evidence)])).toMatchObject({
    calibrated: true,
  });
});

test('the shared floor is calibrated', async () => {
  const floor = readFileSync(join(ROOT, 'examples/shared/floor.yml'), 'utf8');
  const pin = { repo: 'a/b', path: 'floor.yml', commit: 'a'.repeat(40), sha256: sha256(floor) };
  // A floor's list holds bare names, so the repository pins the app.
  const text = policyText([PINNED], { extends: [{ ...pin, with: { checks: ['test'], owners: ['alice'] } }] });
  const policy = await compilePolicy({ ...fileSource('p.yml', text), pinned: { [pin.sha256]: observed(floor) } });
  const reviewed = { 'ai-reviews': [{ by: 'fullsend', risk: 1 }] };
  expect(calibrateFacts(policy, reviewed, { ...reviewed, files: 'auth/a.ts' })).toMatchObject({ calibrated: true });
});

test.for([
  ['globs that cover much', [{ change: { 'only-paths': ['src/**', '*'], base: ['*', '*/*'] } }], [{}]],
  ['two logins that look alike', [{ approvals: { from: ['alice', 'alice-bot'] } }], [{}]],
  [
    'a changelog or a label',
    [{ any: [{ change: { paths: 'NEWS' } }, { change: { labels: 'minor' } }] }],
    [{ files: 'NEWS' }, { labels: 'minor' }],
  ],
  [
    'a second approval for some paths',
    [{ approvals: {} }, { when: { paths: 'auth' }, approvals: { count: 2 } }],
    [{}, { files: 'auth/a', approvals: ['alice', 'bob'] }],
  ],
  [
    'a rule for docs and one for the rest',
    [
      { when: { 'only-paths': 'docs' }, review: { by: 'greptile' } },
      { when: { paths: ['**', '!docs'] }, approvals: {} },
    ],
    [{}, { files: 'docs/a', 'ai-reviews': 'greptile' }],
  ],
] as const)('a sound policy has no finding: %s', async ([, rules, cases]) => {
  const policy = await parsePolicy(policyText([PINNED, ...rules.map((rule, n) => ({ id: `r${n}`, ...rule }))]));
  expect(calibrateFacts(policy, ...cases)).toMatchObject({ leaked: [], neverDecisive: [], calibrated: true });
});

test('a count is shown one approval too few', async () => {
  const two = { id: 'two', approvals: { count: 2 } };
  const policy = await parsePolicy(policyText([PINNED, APPROVED, two]));
  expect(calibrateFacts(policy, { approvals: ['alice', 'bob'] }).neverDecisive).toEqual([APPROVED.id]);
});

describe('a weak policy', () => {
  test('among the examples passes its cases, and has each mistake found', async () => {
    const run = await headlock(['calibrate', join(ROOT, 'examples/weak/cases.yml'), '--format', 'json']);
    const { cases, leaked } = run.json();
    expect([run.exitCode, cases.every(({ passed }) => passed)]).toEqual([1, true]);
    expect(new Set(names(leaked))).toEqual(new Set(['check-from-other-app', 'file-rides-along', 'guard-dodged']));
  });

  test('leaks, and is told how to stop it', async () => {
    const weak = [
      { id: 'ci', checks: { require: 'test', ignore: '*' } },
      { id: 'docs', change: { 'only-paths': '**' } },
    ];
    const run = await calibrate(weak, [READY]);
    const { calibrated, leaked } = run.json();
    expect([run.exitCode, calibrated]).toEqual([1, false]);
    expect(names(leaked)).toEqual(['other-check-red', 'check-from-other-app', 'file-outside', 'file-renamed-in']);
    expect(leaked[1]).toMatchObject({
      rule: 'ci',
      why: expect.stringMatching(/1 check succeeded/),
      next: expect.stringMatching(/"app":"github-actions"/),
    });
  });

  test('has its unexercised and idle rules named', async () => {
    const guard = { id: 'guard', when: { paths: 'auth' }, approvals: { from: 'bob' } };
    const either = { id: 'either', any: [{ approvals: { count: 1 } }, { review: { by: 'greptile' } }] };
    const report = (
      await calibrate([PINNED, guard, either, { id: 'true', expr: 'labels.size() >= 0' }], [READY])
    ).json();
    expect(report).toMatchObject({
      calibrated: false,
      leaked: [],
      unexercised: ['guard', 'either > review (item 2)'],
      neverDecisive: ['true'],
    });
  });

  test('is not calibrated by cases that all hold', async () => {
    const { exitCode, stdout } = await calibrate([PINNED], [{ name: 'no CI', expect: 'wait' }], []);
    expect([exitCode, stdout]).toEqual([1, expect.stringContaining('None is allowed')]);
  });
});

test('a decoy that another branch rightly allows is explained, and is no fault', async () => {
  const either = { id: 'either', any: [{ approvals: { count: 1 } }, { change: { 'only-paths': 'docs' } }] };
  const docs = { ...READY, name: 'docs', facts: { ...READY.facts, files: 'docs/a.md' } };
  const { calibrated, explained } = (await calibrate([PINNED, either], [READY, docs])).json();
  expect(calibrated).toBe(true);
  expect(explained).toContainEqual(
    expect.objectContaining({
      case: 'docs',
      decoy: 'approval-of-old-head',
      why: 'The pull request changes only docs.',
    }),
  );
});

test('a wrong verdict or reason fails its case, in JUnit too, where names stay text', async () => {
  const wrong = [
    { ...READY, name: '<b>&"\u001b', expect: 'hold' },
    { name: 'reason', expect: 'wait', reason: 'frozen' },
  ];
  const { exitCode, stdout } = await calibrate([PINNED, APPROVED], [READY, ...wrong], ['--format', 'junit']);
  expect(exitCode).toBe(1);
  expect(stdout).toContain('tests="4" failures="2"');
  expect(stdout).toContain(
    'name="&lt;b&gt;&amp;&quot;\\u001b"><failure type="failed" message="Expected hold, but got allow.">',
  );
  expect(stdout).toMatch(/Expected wait \[frozen\], but got wait \[check-missing, approval-missing\]/);
});

test('saved evidence is a case', async () => {
  const saved = (name, verdict, reason?) => ({
    name,
    evidence: join(ROOT, `examples/evidence/${name}.json`),
    expect: verdict,
    reason,
  });
  const cases = [saved('clean', 'allow'), saved('stale-ai-review', 'wait', 'review-stale')];
  expect((await calibrate([PINNED, { id: 'ai', review: { by: 'greptile' } }], cases)).json().calibrated).toBe(true);
});

test('--against shows what the new policy lets through', async () => {
  const old = policyText([PINNED, APPROVED, { id: 'guard', when: { paths: 'auth' }, approvals: { from: 'bob' } }]);
  const auth = { ...READY, name: 'auth', facts: { ...READY.facts, files: 'auth/key.ts' } };
  const args = ['--against', 'old.yml', '--format', 'json'];
  const run = await calibrate([PINNED, APPROVED], [READY, auth], args, { 'old.yml': old });
  expect(run.exitCode).toBe(1);
  expect(run.json().loosened).toMatchObject([
    { case: 'ready', decoy: 'guarded-file-renamed-away', why: expect.stringMatching(/^guard: /) },
    { case: 'ready', decoy: 'guarded-file-other-case' },
    { case: 'auth', decoy: null },
  ]);
});

test('a mistake in the cases is located, and a file as Windows saves it is read', async () => {
  const text =
    'version: 1\ncases:\n  - name: a\n    facts: { checks: { test: success }, aprovals: [alice] }\n    expect: allow\n';
  const { exitCode, stderr } = await calibrate([PINNED, APPROVED], text);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/cases\.yml:4:41: Unknown key[^]*"approvals"/)]);
  const saved = `\ufeff${text.replace('aprovals', 'approvals').replaceAll('\n', '\r\n')}`;
  expect((await calibrate([PINNED, APPROVED], saved)).exitCode).toBe(0);
});

test("with no cases it starts from the repository's last allowed merges, and writes nothing", async ({
  onTestFinished,
}) => {
  const forge = await startGitHub();
  const world = await worldWith(forge, [CI, APPROVED]);
  const wire = await tap(world);
  onTestFinished(() => wire.stop().then(() => forge.stop()));
  const run = (...args) =>
    headlock(['calibrate', '--repo', wire.url(world.repoUrl), '--format', 'json', ...args], { env: wire.env });
  await (await world.open({ 'early.ts': '' })).merge();
  expect((await run()).stderr).toContain('allows none of the last 1 merges');

  const ready = await readyChange(world);
  await ready.merge();
  const { cases, leaked } = (await run()).json();
  expect(cases).toMatchObject([{ name: wire.url(ready.url), verdict: 'allow' }]);
  expect(names(leaked)).toEqual(['check-from-other-app']);
  const stricter = join(scratchFolder(), 'stricter.yml');
  writeFileSync(stricter, policyText([PINNED, APPROVED]));
  expect((await run('--policy', stricter)).exitCode).toBe(0);
  expect(wire.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
});
