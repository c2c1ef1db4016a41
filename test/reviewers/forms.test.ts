// The forms in which each reviewer gives its verdict, and what stands beside one.
import { describe, expect, test } from 'vitest';
import { isReviewerApp, REVIEWER_CONFIG_PATHS, REVIEWERS } from '../../src/core/reviewers/index.ts';
import { pathGlobs } from '../../src/core/text/glob.ts';
import { commit, expectUnder, H1, H2, minute, review, run, user } from '../support/evidence.ts';
import * as bodies from '../support/reviewer-bodies.ts';
import { comment, FINDINGS, formal, MISSING, OBJECTS, postsAs, STALE, UNKNOWN } from './posts.ts';

const ALLOW = ['allow'];
const DECLINED = ['wait', 'review-declined'];
const RUNNING = ['wait', 'review-running'];
const RISKY = ['hold', 'review-risk-high'];

function reads(by, cases) {
  describe(`${by}`, () => {
    test.each(cases)('%s', (_case, posts, expected, facts = {}) =>
      expectUnder([{ id: 'ai', review: { by } }])({ ...postsAs(by, posts), ...facts }, ...expected),
    );
  });
}

const silent = (sha) => bodies.codexState(sha, { has_any_findings: null, has_unresolved_findings: null });
const codex = (sha = H2, summary = '') => bodies.codexSummary(H2, {}, { security: silent(sha), summary });
const listed = (state = '') => `### Security findings\n\n- [No check](https://example.com/1) · **Medium**${state}`;
const INSECURE = formal('### 🛡️ Codex Security Review\n\nSuggestions follow.', { commit: H1 });
const LIMIT = 'You have reached your Codex usage limits for code reviews.';
reads('codex', [
  ['a security review with null flags', [codex()], ALLOW],
  ['null flags above listed findings', [codex(H2, listed())], FINDINGS],
  ['listed findings of an older head', [codex(H1, listed())], FINDINGS],
  ['those, once resolved', [codex(H1, listed(' · **Resolved**'))], ALLOW],
  ['null flags after an older security review with findings', [INSECURE, codex()], FINDINGS],
  ['a summary that completes after a limit', [LIMIT, codex()], DECLINED],
  ['a clean pass after the limit', [LIMIT, bodies.codexCleanPass(H2), codex()], ALLOW],
  ['a limit on an older head', [comment(LIMIT, { at: minute(-5) }), codex()], ALLOW],
  ['only a security review', [bodies.codexSummary(null, { ...silent(null), status: null })], MISSING],
  ['an unknown review before the summary', [formal('Hm.'), codex()], UNKNOWN],
  ['a limit between the two', [formal('Hm.'), formal(LIMIT), codex()], UNKNOWN],
]);

const bugbot = (outputSummary, state = 'success', fields = {}) =>
  run('Cursor Bugbot', state, { app: 'cursor', outputSummary, ...fields });
const STILL_OPEN = bodies.bugbotResult('completed review - no issues found. 1 earlier issue remains unresolved.');
const OPEN_THREAD = { threads: [{ resolved: false, path: null }] };
reads('bugbot', [
  ['a clean run that posts nothing', [bugbot(bodies.bugbotResult())], ALLOW],
  ['a run with issues', [bugbot(bodies.bugbotResult('found 2 potential issues.'), 'neutral')], FINDINGS],
  ['unresolved issues beside a clean review', [bugbot(STILL_OPEN), formal(bodies.bugbotReview(0, H2))], FINDINGS],
  ['a green check with no result', [bugbot('')], UNKNOWN],
  ['a cancelled run', [bugbot('**Result:** Bugbot run cancelled by a push', 'neutral')], DECLINED],
  ['a run under way', [bugbot('', 'running')], RUNNING],
  ['another check of the app', [bugbot(bodies.bugbotResult(), 'success', { name: 'Cursor Bugbot Autofix' })], MISSING],
  [
    'a clean run while an earlier finding is open',
    [formal(bodies.bugbotReview(1, H1), { commit: H1 }), bugbot(bodies.bugbotResult())],
    FINDINGS,
    OPEN_THREAD,
  ],
]);

const ICON = `<picture><source srcset="https://example.com/${'a'.repeat(150)}.svg"><img src="i.svg"></picture>`;
const section = (title) => `<details>\n<summary>${ICON} ${title}</summary><blockquote>\n</blockquote></details>\n`;
const rabbit = (more, fields = {}) => `${bodies.coderabbitSummary(H2, fields)}\n${more}`;
const risk = (level) => `<!-- final_review_risk_label\n**Merge Risk:** **🟠 ${level}** · up to \`22222\`\n-->`;
const concerns = (text) => `<!-- architecture_review_start -->\n**Retained concerns**\n${text}`;
const NITPICKS = section('Nitpick comments: 1');
const STATUS =
  '<!-- recent_review_status_start -->\n\nNo actionable comments were generated in the recent review.\n<!-- recent_review_status_end -->';
reads('coderabbit', [
  ['a verdict in a block of its own', [rabbit('', { isClean: false, notice: STATUS })], ALLOW],
  [
    'a review under way there',
    [rabbit('', { notice: STATUS.replace(/No.*/, 'Currently processing new changes.') })],
    RUNNING,
  ],
  ['that block in the walkthrough', [rabbit('', { isClean: false, summary: STATUS })], UNKNOWN],
  ['only nitpicks', [rabbit('', { isClean: false }), formal(NITPICKS)], ALLOW],
  ['only nitpicks, in brackets', [formal(section('Nitpick comments (2)'))], ALLOW],
  ['nitpicks and a finding outside the diff', [formal(NITPICKS + section('Outside diff range comments: 1'))], FINDINGS],
  ['nitpicks and another section', [formal(NITPICKS + section('Major comments (1)'))], FINDINGS],
  ['comments that it could not post', [formal(NITPICKS + section('Comments failed to post (1)'))], FINDINGS],
  ['a low risk and no concern', [rabbit(risk('Low') + concerns('No concern was found.'))], ALLOW],
  ['a moderate risk', [rabbit(risk('Moderate'))], RISKY],
  ['a high risk in its heading', [rabbit(`<strong>Merge Risk:</strong> <strong>${ICON} High</strong>`)], RISKY],
  ['a high risk before nitpicks', [rabbit(risk('High'), { isClean: false }), formal(NITPICKS)], RISKY],
  ['a high risk below a limit', [rabbit(risk('High'), { notice: bodies.coderabbitNotice('rate limited', H2) })], RISKY],
  ['a high risk of an older head', [`${bodies.coderabbitSummary(H1)}\n${risk('High')}`, formal(NITPICKS)], ALLOW],
  ['a retained concern', [rabbit(concerns('- **High:** It leaks.'))], FINDINGS],
  ['an unknown review before the summary', [formal('Hm.'), rabbit('')], UNKNOWN],
  ['a ticked retry box', [comment(rabbit(''), { otherEditors: ['coder'] })], ['hold', 'review-edited']],
]);

const GREEN = bodies.copilotOverview('green');
const unmarked = (files = '2/2', more = '') =>
  `### 🟢 Approval recommended\n\nIt is sound.\n\n${more}\n- **Files reviewed:** ${files} changed files\n- **Comments generated:** 0 new`;
const LOW_CONFIDENCE = '<summary>Comments suppressed due to low confidence (1)</summary>';
reads('copilot', [
  ['a note before the marker', [formal(`> [!NOTE]\n> Some tools were off.\n\n${GREEN}`)], ALLOW],
  ['a verdict inside the note', [formal(GREEN.replaceAll(/^/gm, '> '))], UNKNOWN],
  ['no marker', [formal(unmarked())], ALLOW],
  ['no marker, and files left unread', [formal(unmarked('1/2'))], UNKNOWN],
  ['suppressed comments', [formal(unmarked('2/2', '### Suppressed comments (2)'))], FINDINGS],
  ['comments of low confidence', [formal(`${bodies.copilotTally(0)}\n${LOW_CONFIDENCE}`)], FINDINGS],
  ['a finding in the table', [formal(`${GREEN}\n| a.ts | Moderate issue: no bound (1 vote). |`)], FINDINGS],
  ['a resolved finding', [formal(`${GREEN}\n- [No bound](#discussion_r1) (2 votes)`)], ALLOW],
]);

const FIVE = bodies.greptileSummary(5, H2);
const trex = (text) => `<!-- greptile_trex_summary -->\n\n<h2>TREX</h2>\n\n${text}`;
const outside = (text) => `<!-- greptile_outside_diff -->\n\n<h3>Comments Outside Diff</h3>\n\n${text}`;
const BULLET = outside('- **No bound** `a.ts:1`');
reads('greptile', [
  ['empty comments after the score', [FIVE, trex('Tested 1 flow, found no issues.'), outside('No findings.')], ALLOW],
  ['a failed test before the score', [trex('Tested 2 flows, found 1 issue.'), FIVE], FINDINGS],
  ['a finding outside the diff before the score', [BULLET, FIVE], FINDINGS],
  ['one with no marker', ['<details>\n<summary>Additional Comments (1)</summary>', FIVE], FINDINGS],
  ['one after the score', [FIVE, BULLET], FINDINGS],
  ['one of an older head', [comment(BULLET, { at: minute(-5) }), FIVE], ALLOW],
  ['a test run in unknown words', [trex('Hm.'), FIVE], UNKNOWN],
  ['a clean test run alone', [trex('Tested 1 flow, found no issues.')], MISSING],
  ['a status', ['<!-- greptile-status -->\nA label disables reviews.'], DECLINED],
  ['an unknown review before the score', [formal('Hm.'), FIVE], UNKNOWN],
  ['an edited review before the score', [formal('', { otherEditors: ['coder'] }), FIVE], ['hold', 'review-edited']],
]);

const claude = (title, state = 'skipped', fields = {}) =>
  run('Claude Code Review', state, { app: 'claude', outputTitle: `Code review ${title}`, output: '', ...fields });
const CARRIED = claude('skipped — no new changes', 'skipped', { startedAt: minute(5), completedAt: minute(5) });
reads('claude', [
  ['findings still open', [claude('not repeated — earlier findings still open')], FINDINGS],
  ['a carried result', [CARRIED], ALLOW],
  [
    'one after findings on the head',
    [claude('done', 'neutral', { output: bodies.claudeOutput(1) }), CARRIED],
    FINDINGS,
  ],
  ['a refusal', [claude('declined', 'neutral')], DECLINED],
  ['a failure that counts nothing', [claude('failed', 'neutral', { output: bodies.claudeOutput(0) })], DECLINED],
]);

const cubic = (result, fields = {}) => formal(bodies.cubicReview(result, H2), fields);
const ADDRESSED = 'All reported issues were addressed';
const OUT_OF_LINES = { app: 'cubic-dev-ai', outputTitle: 'AI review line limit reached' };
reads('cubic', [
  ['no issue', [cubic('No issues found')], ALLOW],
  ['issues', [cubic('2 issues found')], FINDINGS],
  ['an issue that remains', [cubic('1 existing issue remains and no new issues found')], FINDINGS],
  ['earlier issues fixed', [cubic(ADDRESSED)], ALLOW],
  ['issues resolved with no commit', [cubic(ADDRESSED, { editedAt: minute(5) })], FINDINGS],
  ['a marker of an older head', [formal(bodies.cubicReview('No issues found', H1))], STALE],
  ['no quota', [run('cubic', 'neutral', OUT_OF_LINES)], DECLINED],
  ['only a green check', [run('cubic', 'success', { app: 'cubic-dev-ai' })], MISSING],
]);

const DEVIN = formal(bodies.devinReview(0));
const writtenBy = (fields) => ({ commits: [commit(), { ...commit(), ...fields }] });
const BY_DEVIN = { writers: ['coder', 'devin-ai-integration[bot]'] };
reads('devin', [
  ['no issue', [DEVIN], ALLOW],
  ['issues', [formal(bodies.devinReview(2))], FINDINGS],
  ['a flag', [formal('## 🔍 Devin Review: 1 flag\n\nSee it on the site.')], FINDINGS],
  ['a superseded report', [formal(`> **This report is out of date.**\n\n${DEVIN.body}`)], ['wait', 'review-withdrawn']],
  ["its coding agent's comment", [DEVIN.body], MISSING],
  ['commits that its account wrote', [DEVIN], MISSING, writtenBy(BY_DEVIN)],
  ['commits with its address', [DEVIN], MISSING, writtenBy({ authorEmail: '158243242+x@users.noreply.github.com' })],
  ['its clean merge of the base', [DEVIN], ALLOW, writtenBy({ ...BY_DEVIN, merge: true, cleanBaseMerge: true })],
  ['findings in its own commits', [formal(bodies.devinReview(1))], FINDINGS, writtenBy(BY_DEVIN)],
]);

const { qodoCounts: counts, qodoFinding: finding } = bodies;
const qodo = (content, previous?) => bodies.qodoReview(content, H2, previous);
const group = (text) => `<img src="https://img.shields.io/badge/High-1">\n\n${text}\n`;
const EMPTY_GROUP = group('_Nice, no open findings for this group_');
reads('qodo', [
  ['no bug, before its other comments', [qodo(counts(0)), '<h3>PR Summary by Qodo</h3>', formal('')], ALLOW],
  ['a rule violation', [qodo(counts(0, 1))], FINDINGS],
  ['a finding with no count', [qodo(finding())], FINDINGS],
  ['a fixed finding', [qodo(finding('✓ Resolved'))], ALLOW],
  ['a dismissed finding', [qodo(`${counts(0)}\n${finding('✗ Dismissed')}`)], FINDINGS],
  ['empty groups', [qodo(EMPTY_GROUP + EMPTY_GROUP)], ALLOW],
  ['a group in unknown words', [qodo(EMPTY_GROUP + group('Hm.'))], UNKNOWN],
  ['findings of a previous review', [qodo(counts(0), bodies.qodoReview(counts(2), H1))], ALLOW],
  ['a verdict only in a previous review', [bodies.qodoReview(counts(0), H1, qodo(counts(0)))], STALE],
  ['a review under way', [qodo(counts(0)), '<h3>Qodo is busy working</h3>'], RUNNING],
  ['no credit', ['**ⓘ Qodo reviews are paused for now.**'], DECLINED],
]);

const QUICK = formal(bodies.sourceryAssessment(), { state: 'approved' });
reads('sourcery', [
  ['no issue', [formal(bodies.sourceryReview(0))], ALLOW],
  ['issues', [formal(bodies.sourceryReview(2))], FINDINGS],
  ['praise above a call for a person', [formal(bodies.sourceryReview(0, '**Needs a human reviewer.**'))], OBJECTS],
  ['an unknown assessment', [formal(bodies.sourceryReview(0, bodies.sourceryAssessment('Unsure.')))], UNKNOWN],
  ['an approval after a fix', [formal(bodies.sourceryReview(1), { commit: H1 }), QUICK], ALLOW],
  ['an approval with no fix', [formal(bodies.sourceryReview(1)), QUICK], FINDINGS],
  ['no budget', [formal('Sorry @coder, the budget is spent.')], DECLINED],
]);

const seer = (state, app = 'sentry') => run('Seer Code Review', state, { app });
reads('seer', [
  ['success', [seer('success')], ALLOW],
  ['neutral', [seer('neutral')], FINDINGS],
  ['an error', [seer('failure')], DECLINED],
  ["another app's check", [seer('success', 'github-actions')], MISSING],
]);

const macroscope = (kind, state, outputTitle, fields = {}) =>
  run(`Macroscope - ${kind} Check`, state, { app: 'macroscopeapp', outputTitle, ...fields });
const CORRECT = macroscope('Correctness', 'success', 'No issues identified (2 code objects reviewed).');
const INELIGIBLE = macroscope('Approvability', 'neutral', 'Not eligible');
const APPROVED = macroscope('Approvability', 'success', 'Approved', { startedAt: minute(5) });
reads('macroscope', [
  ['no issue', [CORRECT], ALLOW],
  ['an issue', [macroscope('Correctness', 'neutral', '1 issue identified (2 code objects reviewed).')], FINDINGS],
  ['nothing read', [macroscope('Correctness', 'success', 'No issues identified (0 code objects reviewed).')], DECLINED],
  ['no new review', [macroscope('Correctness', 'success', 'No outstanding review comments.')], UNKNOWN],
  ['a call for a person', [CORRECT, INELIGIBLE], OBJECTS],
  ['a later approval', [CORRECT, INELIGIBLE, APPROVED], ALLOW],
  ['an approval alone', [APPROVED], MISSING],
]);

test.each([
  ...['bugbot', 'copilot', 'claude', 'cubic', 'devin', 'sourcery', 'seer', 'macroscope'].map((by) => [by, 'gitlab']),
  ...['claude', 'qodo', 'seer', 'macroscope'].map((by) => [by, 'gitea']),
])('%s is refused on %s, named or not', async (by, forge) => {
  for (const named of [{}, { account: 'alice' }])
    await expectUnder([{ id: 'ai', review: { by, ...named } }])({ change: { forge } }, 'hold', 'reviewer-unsupported');
});

test("patterns describe a known reviewer's login too", () => {
  const by = 'sourcery-ai[bot]';
  const reviews = [{ ...review(by), author: { ...user(by), bot: true }, body: 'Fine.' }];
  return expectUnder([{ id: 'ai', review: { by, patterns: { clean: '^Fine' } } }])({ reviews }, 'allow');
});

test('every review bot is known by its app and its login, and CI is not one', () => {
  const bots = [...REVIEWERS.map(({ bot }) => bot.login), 'sentry', 'macroscopeapp', 'gemini-code-assist'];
  expect(bots.filter((app) => !isReviewerApp(app))).toEqual([]);
  expect(['github-actions', 'circleci-checks'].filter(isReviewerApp)).toEqual([]);
});

test("the reviewers' configuration is matched at any depth", () => {
  const paths = ['cubic.yaml', 'app/.pr_agent.toml', '.macroscope/rules/a.md', 'app/.cursor/BUGBOT.md', 'src/app.ts'];
  expect(paths.filter((path) => !pathGlobs(REVIEWER_CONFIG_PATHS, 'guard')(path))).toEqual(['src/app.ts']);
});
