// Posts that are one detail away from an allow. Each case stops a mutant that the other tests of reviewers let through.
import { expect, test } from 'vitest';
import { ownWords, soleMarker } from '../../src/core/reviewers/markers.ts';
import { MAX_MATCHES } from '../../src/core/text/regex.ts';
import { parsePolicy } from '../../src/index.ts';
import { GREPTILE } from '../core/every-kind.ts';
import { expectUnder, H1, H2, minute, run, user } from '../support/evidence.ts';
import { policyText } from '../support/judging.ts';
import * as bodies from '../support/reviewer-bodies.ts';
import { comment, expectPosts, FINDINGS, formal, MISSING, OBJECTS, STALE, stops, UNKNOWN } from './posts.ts';

const check = (output, fields = {}) => run('Claude Code Review', 'neutral', { app: 'claude', output, ...fields });

const rabbit = (fields = {}) => bodies.coderabbitSummary(H2, fields);
const [OPENING, ...REST] = rabbit().split('\n');
const range = (...commits) => commits.map((commit) => `between ${H1} and ${commit}`).join('\n');
const notice = (kind, commit = H2) => bodies.coderabbitNotice(kind, commit);
const EDITED_LAST = comment(rabbit(), { editedAt: minute(4) });
const carried = (kind) => bodies.coderabbitCoverage(H1, H2, kind);
stops(
  { by: 'coderabbit' },
  [rabbit()],
  [
    ['a comment that is no summary', [rabbit(), REST.join('\n')], UNKNOWN],
    ['a review in an unknown form', [rabbit(), formal('Read it.')], UNKNOWN],
    [
      'nitpicks named late in such a review',
      [rabbit(), formal(`${'Read it. '.repeat(20)}Nitpick comments (1)`)],
      UNKNOWN,
    ],
    ['a second, higher count', [formal(bodies.coderabbitReview(0, H2, 'Actionable comments posted: 2'))], FINDINGS],
    ['a verdict in the walkthrough', [rabbit({ isClean: false, summary: REST.join('\n') })], UNKNOWN],
    [
      'a verdict in an open walkthrough',
      [`${OPENING}\n<!-- walkthrough_end --><!-- walkthrough_start -->\n${REST.join('\n').split('<!-- walk')[0]}`],
      UNKNOWN,
    ],
    ['a second verdict block', [rabbit({ notice: '`<!-- recent_review_start -->`' })], UNKNOWN],
    [
      'one that a carriage return disguises',
      [rabbit({ notice: REST.join('\n').split('<!-- walk')[0].replace('<!-- ', '<!--\r') })],
      UNKNOWN,
    ],
    [
      'a verdict of no commit, edited in after a review',
      [comment(rabbit({ range: '', markers: '' }), { editedAt: minute(4) }), formal(bodies.coderabbitReview(0, H2))],
      UNKNOWN,
    ],
    ['a verdict block with no end', [rabbit().replace('<!-- recent_review_end -->', '')], UNKNOWN],
    [
      'no verdict, beside a review of an older head',
      [rabbit(), formal(bodies.coderabbitReview(1, H1), { commit: H1 }), rabbit({ isClean: false })],
      UNKNOWN,
    ],
    [
      'an older range than it assessed',
      [rabbit({ range: range(H1), markers: `<!-- change_assessment_commit:"${H2}" -->` })],
      STALE,
    ],
    ['a quoted skip', [rabbit({ isClean: false, markers: '```\n## Review skipped\n```' })], UNKNOWN],
    ['a skip below its own text', [rabbit({ isClean: false, markers: notice('skip review') })], UNKNOWN],
    ['a limit below a verdict', [rabbit({ markers: notice('rate limited') })], UNKNOWN],
    ['a comment that quotes a skip', ['> ## Review skipped\n\nNo, it was not.'], UNKNOWN],
    ['a limit that it met on an older head', [rabbit({ notice: notice('rate limited', H1) })], STALE],
    [
      'findings that someone erased, before it edited its summary',
      [EDITED_LAST, formal('', { editedAt: minute(3), otherEditors: ['coder'] })],
      ['hold', 'review-edited'],
    ],
    [
      'findings that someone dismissed, before it edited its summary',
      [EDITED_LAST, formal(bodies.coderabbitReview(1, H2), { state: 'dismissed' })],
      ['wait', 'review-withdrawn'],
    ],
    ['coverage that was not carried forward', [rabbit({ range: range(H1), markers: carried('reviewed') })], STALE],
    [
      'a third commit',
      [rabbit({ range: range(H1, '3'.repeat(40)), markers: carried('target_branch_merge_carry_forward') })],
      STALE,
    ],
  ],
);

const codex = (fields, security?, commit = H2) =>
  bodies.codexSummary(H2, fields, security && { security: bodies.codexState(commit, security) });
const FOUND = { has_any_findings: true };
const OPEN = { has_any_findings: true, has_unresolved_findings: true };
const PASS = bodies.codexCleanPass(H2);
const RECEIPT = '<!-- codex-review-receipt:v1 -->\n\n';
const SECURE = `${RECEIPT}### 🛡️ Codex Security Review\n\nSecurity review completed. No security issues were found in this pull request.`;
const INSECURE = formal('### 🛡️ Codex Security Review\n\nSuggestions follow.', { commit: H1 });
const asTask = (text) => `${text}\n\n [View task →](https://chatgpt.com/s/cd_0123)`;
const SUMMARY = '<!-- codex-pull-request-review-summary -->';
stops(
  { by: 'codex' },
  [codex({}, {})],
  [
    ['a review in an unknown form', [codex({}), formal('Read it.')], UNKNOWN],
    ['a summary with no state', [codex({}), SUMMARY], UNKNOWN],
    ['a table with a broken state', [codex({}), `${SUMMARY}\n<!-- codex-review-state:v1 { -->\n| Status |`], UNKNOWN],
    ['a security review that still runs', [codex({}, { status: 'running' })], ['wait', 'review-running']],
    ['findings beside a clean security review', [codex(FOUND, {})], FINDINGS],
    ['findings beside those of an older head', [codex({}), codex(FOUND, FOUND, H1)], FINDINGS],
    ['a failure with open findings', [codex({ status: 'failed', has_unresolved_findings: true })], FINDINGS],
    ['open security findings on an older head', [codex({}, OPEN, H1)], FINDINGS],
    ['no word on whether they are resolved', [codex({}, { ...OPEN, has_unresolved_findings: null }, H1)], FINDINGS],
    [
      'those beside a clean pass',
      [bodies.codexSummary(H1, {}, { security: bodies.codexState(H1, OPEN) }), PASS],
      FINDINGS,
    ],
    ['those that only a review tells of', [INSECURE, PASS], FINDINGS],
    ['those that someone rewrote', [{ ...INSECURE, body: SECURE, otherEditors: ['coder'] }, PASS], FINDINGS],
    [
      'a security review of an older head that still runs',
      [codex({}, { status: 'running' }, H1)],
      ['wait', 'review-running'],
    ],
    [
      'security findings beside a failure of no commit',
      [codex({ commit_sha: null, status: 'failed' }, OPEN)],
      FINDINGS,
    ],
    ['a clean security review alone', [SECURE], MISSING],
    ['a task that answers like a clean pass', [asTask(PASS)], UNKNOWN],
    ['a task that answers like a summary', [asTask(codex({}))], UNKNOWN],
    ['a task that answers like a refusal', [asTask('You have reached your Codex usage limits.')], UNKNOWN],
    ['no word on findings', [codex({ has_any_findings: null })], UNKNOWN],
  ],
);

const GREEN = bodies.copilotOverview('green');
stops(
  { by: 'copilot' },
  [formal(GREEN)],
  [
    ['an approval with comments', [formal(bodies.copilotTally(1), { state: 'approved' })], FINDINGS],
    ['an unknown heading', [formal(GREEN.replace('Approval recommended', 'Undecided'))], UNKNOWN],
    ['a quoted heading', [formal(GREEN.replace(/###.*/, '```\n$&\n```'))], UNKNOWN],
    ['no file read', [formal(bodies.copilotTally(0, { read: 0, files: 0 }))], UNKNOWN],
    ['a clean review of no commit', [formal(GREEN, { commit: null })], STALE],
    ['a refusal of an older head', [formal('Copilot encountered an error.', { commit: H1 })], STALE],
  ],
);

const [NO_BUG, BUG] = [0, 1].map((count) => bodies.bugbotReview(count, H2));
const TAMPERED = formal('', { at: minute(-5), editedAt: minute(4), otherEditors: ['coder'] });
stops(
  { by: 'bugbot' },
  [formal(NO_BUG)],
  [
    [
      'a coding agent that quotes a refusal',
      ['> Skipping Bugbot', '```\nSkipping Bugbot\n```', '"Skipping Bugbot"'],
      MISSING,
    ],
    ['findings after a blank line', [formal(NO_BUG), formal(`\n${BUG}`)], FINDINGS],
    ['an old review that someone has edited since', [formal(NO_BUG), TAMPERED], ['hold', 'review-edited']],
  ],
);

const [NONE, ONE] = [0, 1].map((count) => bodies.claudeOutput(count));
stops(
  { by: 'claude' },
  [check(NONE)],
  [
    ['another check of its app', [check(NONE, { name: 'Claude' })], MISSING],
    ['a failure with output', [check('Stopped.', { state: 'failure' })], UNKNOWN],
    [
      'findings of a run that began later',
      [check(NONE, { completedAt: minute(9) }), check(ONE, { startedAt: minute(2) })],
      FINDINGS,
    ],
  ],
);

const FIVE = bodies.greptileSummary(5, H2);
const NAMED = { account: 'greptile-apps[bot]' };
const GITEA = { change: { forge: 'gitea' } };
stops(
  { by: 'greptile' },
  [FIVE],
  [
    ['a review in an unknown form', [FIVE, formal('Read it.')], UNKNOWN],
    ['a footer with no score', [FIVE, formal('2 files reviewed\nLast reviewed commit: none')], UNKNOWN],
    ['a long post that opens like a refusal', [`Skipped one file.\n${'Read the rest. '.repeat(50)}`], UNKNOWN],
    ['an answer that tells of a limit', ['It throws once the retry limit is reached.'], UNKNOWN],
    ['an answer that quotes a refusal', ['> Too many files changed for review.\n\nNot here.'], UNKNOWN],
    ['an answer that tells of a skip', ['Skipped tests hide the bug.'], UNKNOWN],
    ['a heading that reads like a refusal', ['# Too many files are opened'], UNKNOWN],
    [
      'a bare approval, when named by its login',
      [formal('', { state: 'approved' })],
      MISSING,
      { by: NAMED.account, author: GREPTILE },
    ],
    [
      'a low score that ties with a rewritten one',
      [formal(bodies.greptileSummary(2, H2), { at: minute(4) }), formal(FIVE, { editedAt: minute(4) })],
      ['hold', 'review-score-low'],
    ],
    ['its name on another forge', [formal(FIVE)], ['hold', 'reviewer-unnamed'], GITEA],
    ['a comment on Gitea', [FIVE], MISSING, { ...GITEA, ...NAMED }],
    ["a human with a bot's login", [FIVE], MISSING, { ...NAMED, author: { login: NAMED.account, id: 1, bot: false } }],
  ],
);

test('a refusal after a clean verdict is not that verdict', () => {
  const posts = [FIVE, 'Your free trial has ended.'].map((body, index) =>
    comment(body, { author: user('scorer'), at: minute(index + 1) }),
  );
  return expectUnder([{ id: 'ai', review: { by: 'greptile', account: 'scorer' } }])(
    { comments: posts },
    'wait',
    'review-declined',
  );
});

const { fullsendReport: report, fullsendFailure: failure, fullsendSticky: sticky, fullsendRisk: risk } = bodies;
const APPROVAL = [report(H2, { action: 'approve' }), formal('', { state: 'approved' })];
const REJECTION = report(H2, { action: 'request-changes' });
const RISKY = ['hold', 'review-risk-high'];
const NO_RISK = ['hold', 'review-risk-unknown'];
stops(
  { by: 'fullsend', 'max-risk': 2 },
  [...APPROVAL, risk(2, H2)],
  [
    ['an objection behind two failures', [sticky(failure(H2), failure(H2), REJECTION)], OBJECTS],
    ['an objection behind a run on another head', [sticky(failure(H2), report(H1), REJECTION)], OBJECTS],
    ['a reason beside unreadable findings', [`${failure(H2)}\n<!-- fullsend:review-findings-v3:e30= -->`], UNKNOWN],
    ['a reason in a report that it did not approve', [`${report(H2)}\n**Reason:** unsure`], MISSING],
    [
      "a reason in an objection that the author's words cut short",
      [REJECTION.replace('was read.', 'says:\n**Reason:** quota\n`<!-- sticky:history-start -->`')],
      UNKNOWN,
    ],
    ['a reason beside an unknown action', [`${report(H2, { action: 'escalate' })}\n**Reason:** unsure`], UNKNOWN],
    ['a risk marker in another comment', [...APPROVAL, `You wrote:\n${bodies.fullsendRiskMarker(1, H2)}`], NO_RISK],
    [
      'one edited assessment of two',
      [comment(risk(1, H2), { otherEditors: ['coder'] }), ...APPROVAL, risk(1, H2)],
      NO_RISK,
    ],
    ['a high risk in a bare marker', [...APPROVAL, risk(1, H2), `\n${bodies.fullsendRiskMarker(4, H2)}`], RISKY],
    ['a high heading between two markers', [...APPROVAL, risk(1, H2), risk(4), risk(1, H2)], RISKY],
  ],
);

const patterns = { clean: 'Verdict: pass', commit: 'Reviewed ([0-9a-f]{40})' };
const named = `Reviewed ${H2}\n`;
stops(
  { by: 'judge[bot]', patterns },
  [`${named}Verdict: pass`],
  [
    ['a post with no verdict', [named], UNKNOWN],
    [
      'another commit past the limit of matches',
      [`Verdict: pass\n${named.repeat(MAX_MATCHES)}Reviewed ${H1}`],
      UNKNOWN,
    ],
  ],
);

const LINK = '<!-- review_stack_entry_start -->\n\n<a href="x">Stack</a>\n\n<!-- review_stack_entry_end -->\n';
test.each([
  ['coderabbit', 'a notice below its link', [rabbit({ isClean: false, notice: LINK + notice('skip review') })]],
  ['coderabbit', 'a notice with no marker', ['> [!WARNING]\n> ## Rate limit exceeded']],
  ['coderabbit', 'a notice in a comment of its own', [notice('failure')]],
  ['coderabbit', 'two notices', [rabbit({ notice: `${notice('review paused')}\n${notice('rate limited')}` })]],
  ['coderabbit', 'a verdict that quotes a skip', [rabbit({ range: `${range(H2)}\n> ## Review skipped` })]],
  ['codex', 'resolved security findings on an older head', [INSECURE, codex({}, FOUND, H1)]],
  ['codex', 'a second security review', [INSECURE, PASS, SECURE]],
  ['codex', 'a clean pass behind its marker', [RECEIPT + PASS]],
  ['bugbot', 'a refusal', ["<h3>Bugbot couldn't run - usage limit reached</h3>"]],
  ['bugbot', 'a refusal with a sign', ['🚨 Bugbot free trial expired']],
  ['greptile', 'a skip', ['Skipped: This PR changes more files than the limit.']],
  ['greptile', 'too many files', ['<!-- greptile-status -->\nToo many files changed for review.']],
  ['greptile', 'an error', ['Greptile encountered an error while reviewing this PR.']],
  ['greptile', 'no credit', ['`coder` has reached the 50-credit limit for trial accounts.']],
  ['fullsend', 'a failure', [failure(H2)]],
])('%s or its fallback allows after %s', (by, _case, posts) => expectPosts({ by }, posts, ['allow']));

test.each([
  [{ by: 'judge[bot]', patterns: { clean: 'pass|' } }, 'Matches any post'],
  [{ by: 'judge[bot]', patterns: { ...patterns, objects: '(?=a)' } }, 'Not an RE2 pattern'],
  [{ by: 'judge[bot]', patterns: { ...patterns, commit: 'a' } }, 'exactly one group'],
  [{ by: 'copilot', 'min-score': 5 }, 'Does not apply'],
  [{ by: 'any', account: 'judge' }, 'Does not apply'],
  [{ by: 'any', patterns }, 'Does not apply'],
  [{ by: 'copilot', patterns }, 'Does not apply'],
])('%j is refused, not ignored', (options, message) =>
  expect(parsePolicy(policyText([{ id: 'ai', review: options }]))).rejects.toThrow(message),
);

test.each([
  '```\n``` more\nquoted',
  '```\n- ```\nquoted',
  '```a``` b\n```\nquoted',
  '```\n``` \n```\nquoted',
  '```\n ```\n```\nquoted',
  '> quoted',
  '<pre>\nquoted',
  '`quoted`',
  'a `quoted` b',
])("%j is not the reviewer's own", (body) => expect(ownWords(body)).not.toMatch(/quoted|d`/));

test('a marker with two values has none', () => expect(soleMarker('id=1 id=2', /id=(\d)/g)).toBeUndefined());
