// Guards read loosely, permissions strictly; and what the policy says of edits to itself and to the gate.
import { describe, expect, test } from 'vitest';
import { contextOf, decoysOf } from '../../src/core/calibration/decoys.ts';
import { unobservedAs } from '../../src/core/evidence/part.ts';
import { coverageOf } from '../../src/core/policy/grants.ts';
import { compilePolicy } from '../../src/core/policy/policy.ts';
import { repositorySource } from '../../src/core/policy/source.ts';
import { sha256 } from '../../src/core/digest.ts';
import { decide, observed, parsePolicy, unobserved } from '../../src/index.ts';
import { commit, evidenceWith, expectUnder, file, H1, minute, review, user } from '../support/evidence.ts';
import { APPROVED, CI, expectDecision, policyText } from '../support/judging.ts';

const TOO_MANY = unobservedAs('too-large', 'it has 3,001 files');
const UNCOUNTED = file('run.sh', { additions: 0 });
const VALID = { problems: [] };
const changing = (...paths) => ({ files: paths.map((path) => file(path)) });

async function grantCode(when, facts) {
  const policy = await parsePolicy(policyText([CI], { grants: [{ id: 'all', until: '2099-01-01', when }] }));
  return coverageOf(policy, evidenceWith(facts), minute(10)).outcome.code;
}

describe('a condition', () => {
  // The condition, the facts, whether a rule with it applies, and what a grant with it says.
  test.each([
    [{ paths: 'auth/**' }, changing('Auth/token.ts'), true, 'paths-unmatched'],
    [{ paths: 'auth/**' }, changing('auth'), true, 'paths-unmatched'],
    [{ paths: 'caf\u00e9/**' }, changing('CAFE\u0301/a'), true, 'paths-unmatched'],
    [{ paths: 'a/[!a-z]*' }, changing('a/B'), true, 'passed'],
    [{ paths: ['**', '!docs/**'] }, changing('Docs/a'), true, 'paths-unmatched'],
    [{ paths: ['**', '!docs/**'] }, changing('docs/a'), false, 'paths-unmatched'],
    [{ 'only-paths': 'docs' }, changing('Docs/a'), true, 'paths-outside'],
    [{ 'only-paths': ['docs', '!docs/legal'] }, changing('docs/Legal/a'), true, 'paths-outside'],
    [{ base: 'release/*' }, { change: { base: 'Release/1' } }, true, 'base-unlisted'],
    [{ base: '!release/*' }, { change: { base: 'Release/1' } }, true, 'base-unlisted'],
    [{ base: 'release/*' }, { change: { base: 'release/1' } }, true, 'passed'],
    [{ labels: 'safe' }, { labels: ['Safe'] }, true, 'label-missing'],
    [{ labels: '!trivial' }, { labels: [] }, true, 'passed'],
    [{ labels: '!trivial' }, { labels: ['trivial'] }, false, 'label-excluded'],
    [{ labels: '!trivial' }, { labels: ['Trivial'] }, true, 'label-excluded'],
    [{ labels: ['a', '!b'] }, { labels: ['a', 'b'] }, false, 'label-excluded'],
    [{ labels: ['a', '!b'] }, { labels: ['c'] }, false, 'label-missing'],
    [{ 'max-lines': 200 }, { files: [UNCOUNTED] }, true, 'size-unknown'],
    [{ 'max-lines': 200 }, { files: [{ ...UNCOUNTED, noLinesChanged: true }] }, true, 'passed'],
    [{ 'max-lines': 200 }, { files: [UNCOUNTED, file('a', { additions: 201 })] }, false, 'too-many-lines'],
  ])('%j on %j', async (when, facts, applies, code) => {
    const expectOn = expectUnder([CI, { ...APPROVED, when }]);
    await expectOn({ ...facts, reviews: [] }, ...(applies ? ['wait', 'approval-missing'] : ['allow']));
    expect(await grantCode(when, facts)).toBe(code);
  });

  test('in an expression is not met by a size that is not known', async () => {
    const facts = { files: [UNCOUNTED] };
    await expectUnder([{ id: 'small', expr: 'files.all(f, f.additions < 9)' }])(facts, 'hold', 'size-unknown');
    await expectUnder([{ id: 'few', expr: 'size(files) < 9' }])(facts, 'allow');
  });

  test('for small pull requests cannot be all that speaks for one of unknown size', () =>
    expectUnder([{ ...CI, when: { 'max-lines': 9 } }])({ files: [UNCOUNTED] }, 'hold', 'no-rule-applies'));

  test.each([
    [[{ ...CI, when: { labels: '!' } }]],
    [[{ ...CI, when: { labels: '! trivial' } }]],
    [[{ ...CI, when: { paths: '!!docs' } }]],
    [[{ ...CI, when: { paths: '{src,!docs}/**' } }]],
    [[{ ...CI, when: { paths: 'docs/!api' } }]],
    [[{ ...CI, when: { authors: '!octocat' } }]],
    [[{ id: 'ci', checks: { ignore: ['!test'] } }]],
    [[{ ...CI, satisfies: '!a' }]],
    [[CI], { waivers: [{ id: 'w', label: '!hot', rules: 'ci', by: 'alice', for: '1h' }] }],
  ])('refuses a ! that would do nothing: %j', (rules, rest) =>
    expect(parsePolicy(policyText(rules, rest))).rejects.toThrow(/excludes|Not a login/),
  );
});

test.each([
  [{ change: { base: 'feature' } }, 'grant-other-base'],
  [{ change: { base: 'Main' } }, 'grant-other-base'],
  [{ change: { base: 'trunk', defaultBranch: 'trunk' } }, 'passed'],
  [{ change: { defaultBranch: undefined } }, 'evidence-unobserved'],
  [{ files: [] }, 'grant-empty-change'],
  [{ files: TOO_MANY }, 'evidence-unobserved'],
  [changing('.headlock.yaml'), 'grant-policy-change'],
  [changing('.github/headlock.yml'), 'grant-policy-change'],
])('a grant with no condition, on %j', async (facts, code) => expect(await grantCode(undefined, facts)).toBe(code));

describe('a person must approve', () => {
  const expectCi = expectUnder([CI]);

  test.each([
    '.claude/settings.json',
    'apps/web/.claude/hooks/pre.sh',
    '.Claude/settings.json',
    '.claude',
    '.codex/config.toml',
    'a/.mcp.json',
    '.github/skills/review/SKILL.md',
    '.github/agents/a.agent.md',
    '.agents/skills/a/SKILL.md',
    '.vscode/mcp.json',
    '.cursor/mcp.json',
    '.cursorrules',
    'lib/GEMINI.md',
    'CLAUDE.local.md',
    '.clinerules/a.md',
    '.roomodes',
    '.aider.conf.yml',
    '.kiro/steering/a.md',
    '.amazonq/rules/a.md',
    'opencode.jsonc',
    '.goosehints',
    '.GitHub/Workflows/ci.yml',
  ])('a change to %s', (path) => expectCi({ ...changing(path), reviews: [] }, 'wait', 'gate-change-unapproved'));

  test.each(['src/claude/client.ts', '.vscode/launch.json', 'src/mcp.json', 'src/headlock.yml', 'src/agents/a.ts'])(
    'no change to %s',
    (path) => expectCi({ ...changing(path), reviews: [] }, 'allow'),
  );

  test('a pull request with no file', async () => {
    await expectCi({ files: [], reviews: [] }, 'wait', 'empty-change-unapproved');
    await expectCi({ files: [] }, 'allow');
  });

  test('files too many to list, which meet no path rule and hide no broken policy', async () => {
    const facts = { files: TOO_MANY, proposedPolicy: VALID };
    await expectCi({ ...facts, reviews: [] }, 'wait', 'gate-change-unapproved');
    await expectCi(facts, 'allow');
    await expectCi({ ...facts, proposedPolicy: { problems: ['Wrong.'] } }, 'hold', 'policy-change-invalid');
    await expectCi({ ...facts, proposedPolicy: unobserved('no answer') }, 'hold', 'evidence-unobserved');
    await expectCi({ files: unobserved('no answer') }, 'hold', 'evidence-unobserved');
    await expectUnder([CI, { ...APPROVED, when: { paths: 'auth' } }])(facts, 'hold', 'evidence-unobserved');
  });
});

const BASE_POLICY = policyText([APPROVED], { 'gate-editors': 'coder' });
const PIN = { repo: 'acme/policies', path: 'a.yml', commit: H1, sha256: sha256(BASE_POLICY) };
const compiled = (text, floor = observed(BASE_POLICY)) =>
  compilePolicy(repositorySource(observed({ commit: H1, text, found: ['.headlock.yml'] })), {
    fetch: async () => floor,
  });

describe('gate-editors', () => {
  const expectOn = expectUnder([CI], { 'gate-editors': 'Coder' });
  const own = (fields = {}) => commit({ pushedBy: 'coder', ...fields });
  const edit = { ...changing('AGENTS.md'), reviews: [], commits: [own()] };

  test('need no second person, even after a clean merge of the base', async () => {
    await expectOn(edit, 'allow');
    await expectOn({ ...edit, commits: [commit({ signedBy: 'coder', pushedBy: 'bob' })] }, 'allow');
    const update = commit({ author: 'bob', writers: ['bob'], merge: true, cleanBaseMerge: true });
    await expectOn({ ...edit, commits: [own(), update] }, 'allow');
  });

  test.each([
    { change: { author: user('bob') } },
    { change: { author: { ...user('coder'), bot: true } } },
    { commits: [] },
    { commits: [commit()] },
    { commits: [own({ pushedBy: 'bob' }), own()] },
    { commits: [own(), commit({ author: 'bob', writers: ['bob'] })] },
    { commits: [own({ writers: ['coder', 'bob'] })] },
    { commits: [own({ author: null, writers: [] })] },
    { commits: [own({ signedBy: 'bob' })] },
    { commits: [own({ message: 'Edit\n\nCo-Authored-By: Claude <noreply@anthropic.com>' })] },
    { commits: [own({ message: 'Edit\n\nMade-with: Cursor' })] },
    { files: TOO_MANY },
  ])('need one for %j', (facts) => expectOn({ ...edit, ...facts }, 'wait', 'gate-change-unapproved'));

  test.each([{ 'gate-editors': 'coder[bot]' }, { 'gate-editors': 'coder', agents: [{ account: 'coder' }] }])(
    'are never machines: %j',
    (rest) => expect(parsePolicy(policyText([CI], rest))).rejects.toThrow('an agent or a bot'),
  );

  test('are not named by a base policy, and do not lift its rules', async () => {
    const under = async (rest) =>
      decide(await compiled(policyText([], { extends: [PIN], ...rest })), evidenceWith(edit), minute(10));
    expectDecision(await under({}), 'wait', 'approval-missing', 'gate-change-unapproved');
    expectDecision(await under({ 'gate-editors': 'coder' }), 'wait', 'approval-missing');
  });
});

describe('a fix of the policy', () => {
  const fix = { ...changing('.headlock.yml'), proposedPolicy: VALID };
  const decided = async (policy, facts = {}) => decide(await policy, evidenceWith({ ...fix, ...facts }), minute(10));
  const extending = policyText([], { extends: [PIN] });

  test('gets past a wrong pin, but not past a base policy that cannot be read', async () => {
    expect(expectDecision(await decided(compiled(extending, observed('other'))), 'allow').builtIn).toBe(true);
    expectDecision(await decided(compiled(extending, unobserved('no answer'))), 'hold', 'evidence-unobserved');
  });

  test('gets past a policy that has no rule for it, with green checks', async () => {
    const policy = compiled(policyText([{ ...CI, when: { paths: 'src' } }]));
    expectDecision(await decided(policy), 'allow');
    expectDecision(await decided(policy, { checks: [] }), 'wait', 'checks-absent');
    expectDecision(await decided(policy, changing('.headlock.yml', 'a')), 'hold', 'no-rule-applies');
  });

  test("is not approved by the broken policy's agents, and is no deletion, and goes to the default branch", async () => {
    const policy = compiled(policyText([{ id: 'ci', cheks: {} }], { agents: [{ account: 'bob' }] }));
    expect((await decided(policy, { reviews: [review('bob')] })).verdict).toBe('wait');
    expectDecision(
      await decided(policy, { files: [file('.headlock.yml', { status: 'deleted' })] }),
      'hold',
      'policy-invalid',
    );
    expectDecision(await decided(policy, { change: { base: 'other' } }), 'hold', 'policy-invalid');
  });
});

test('calibration tries these near misses, and the gate stops each', async () => {
  const rules = [
    { id: 'small', change: { 'max-lines': 9, labels: '!risky' } },
    { ...APPROVED, when: { paths: 'auth/**' } },
  ];
  const policy = await parsePolicy(policyText(rules, { 'gate-editors': 'coder' }));
  const decoys = decoysOf(
    policy,
    contextOf(policy, evidenceWith({ reviews: [], commits: [commit({ pushedBy: 'coder' })] })),
  );
  expect(decoys.map(({ decoy }) => decoy.name)).toEqual(
    expect.arrayContaining([
      'size-unknown',
      'label-excluded',
      'guarded-file-other-case',
      'no-file',
      'agent-settings-edited',
      'policy-made-invalid',
    ]),
  );
  expect(decoys.filter(({ context }) => decide(policy, context.evidence, context.now).verdict === 'allow')).toEqual([]);
});
