import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { describedReviewer, Patterns } from '../../src/core/reviewers/described.ts';
import { REVIEWERS } from '../../src/core/reviewers/index.ts';
import * as bodies from '../support/reviewer-bodies.ts';

const HEAD = 'e'.repeat(40);
const OLD = 'a'.repeat(40);
const AT = '2027-01-01T00:00:00Z';
const SEEDED = { seed: 20270101, numRuns: 300 };

const CLEAN = {
  greptile: [bodies.greptileSummary(5, HEAD)],
  fullsend: [bodies.fullsendReport(HEAD, { action: 'approve' })],
  coderabbit: [bodies.coderabbitSummary(HEAD), bodies.coderabbitReview(0, HEAD)],
  copilot: [bodies.copilotOverview('green'), bodies.copilotTally(0)],
  claude: [bodies.claudeOutput(0)],
  bugbot: [bodies.bugbotReview(0, HEAD), bodies.bugbotResult()],
  codex: [bodies.codexSummary(HEAD), bodies.codexCleanPass(HEAD)],
  cubic: [bodies.cubicReview('No issues found', HEAD)],
  devin: [bodies.devinReview(0)],
  qodo: [bodies.qodoReview(bodies.qodoCounts(0), HEAD), bodies.qodoReview(bodies.qodoFinding('✓ Resolved'), HEAD)],
  sourcery: [bodies.sourceryReview(0), bodies.sourceryAssessment()],
  macroscope: ['No issues identified (2 code objects reviewed).'],
  described: [`Verdict: pass\nReviewed ${HEAD}`],
};

/** Bodies that are no clean verdict on the head, each with a place for the author's words. */
const OBJECTING = {
  greptile: [
    (summary) => bodies.greptileSummary(2, HEAD, { summary }),
    (title) => bodies.greptileSummary(4, HEAD, { title: title.replaceAll('\n', ' ') }),
  ],
  fullsend: [(text) => `${bodies.fullsendReport(HEAD, { action: 'comment' })}\n${text}`],
  coderabbit: [(text) => bodies.coderabbitReview(1, HEAD, text)],
  copilot: [
    (text) => bodies.copilotOverview('blue', undefined, text),
    (summary) => bodies.copilotTally(1, { summary }),
  ],
  claude: [(text) => bodies.claudeOutput(1, text)],
  bugbot: [(text) => bodies.bugbotReview(1, HEAD, text)],
  codex: [(summary) => bodies.codexSummary(HEAD, { has_any_findings: true }, { summary }), bodies.codexFindings],
  cubic: [(text) => bodies.cubicReview('1 issue found', HEAD, text)],
  devin: [(text) => bodies.devinReview(1, text)],
  qodo: [(text) => bodies.qodoReview(`${bodies.qodoFinding()}\n${text}`, HEAD)],
  sourcery: [(text) => bodies.sourceryReview(1, text)],
  macroscope: [(text) => `1 issue identified ${text}`],
  described: [(text) => `${text}\nVerdict: fail\nReviewed ${HEAD}`],
};
const NOT_OF_THE_HEAD = {
  greptile: [
    (summary) => bodies.greptileSummary(5, OLD, { summary }),
    (title) => bodies.greptileSummary(5, OLD, { title: title.replaceAll('\n', ' ') }),
  ],
  fullsend: [(text) => `${bodies.fullsendReport(OLD)}\n${text}`],
  coderabbit: [
    (summary) => bodies.coderabbitSummary(OLD, { summary }),
    (summary) => bodies.coderabbitSummary(OLD, { summary, markers: '' }),
    (summary) => bodies.coderabbitSummary(HEAD, { summary, isClean: false }),
    (summary) => bodies.coderabbitSummary(OLD, { summary, notice: bodies.coderabbitNotice('rate limited', HEAD) }),
  ],
  copilot: [(summary) => bodies.copilotTally(0, { read: 1, summary })],
  claude: [],
  bugbot: [(text) => bodies.bugbotReview(0, OLD, text)],
  codex: [(summary) => bodies.codexSummary(OLD, {}, { summary }), (text) => `${bodies.codexCleanPass(OLD)}\n${text}`],
  cubic: [(text) => bodies.cubicReview('No issues found', OLD, text)],
  devin: [],
  qodo: [(text) => bodies.qodoReview(`${bodies.qodoCounts(0)}\n${text}`, OLD)],
  sourcery: [],
  macroscope: [],
  described: [(text) => `${text}\nVerdict: pass\nReviewed ${OLD}`],
};

const SYNTAX = [
  '```',
  '````',
  '~~~',
  '`',
  '> ',
  '    ',
  '<!--',
  '-->',
  '<pre>',
  '</pre>',
  '<h3>',
  '**',
  '"](',
  ' ',
  '\r',
  '\u2028',
  '\0',
  '\ud800',
  '0',
  'a',
];
const LURES = [
  '<!-- walkthrough_end -->',
  '<!-- sticky:history-start -->',
  '**Reason:** quota',
  'Your trial has ended.',
  '<!-- BUGBOT_TOO_LARGE_TO_REVIEW -->',
  bodies.coderabbitNotice('rate limited', HEAD),
  bodies.coderabbitCoverage(OLD, HEAD, 'target_branch_merge_carry_forward'),
];
const piecesOf = (name) => [
  ...CLEAN[name],
  ...CLEAN[name].flatMap((body) => body.split('\n')).filter(Boolean),
  ...SYNTAX,
  ...LURES,
];
const hostile = (name) =>
  fc
    .array(fc.tuple(fc.constantFrom(...piecesOf(name)), fc.constantFrom('\n', '\n', '')), { maxLength: 12 })
    .map((parts) => parts.flat().join(''));

const CHECKS = { claude: 'Claude Code Review', bugbot: 'Cursor Bugbot', macroscope: 'Macroscope - Correctness Check' };
// Seer's verdict is the state of its check, with no text.
const reviewers = Object.fromEntries(
  REVIEWERS.filter(({ name }) => name !== 'seer').map((reviewer) => [reviewer.name, reviewer]),
);
beforeAll(async () => {
  const patterns = {
    clean: '^Verdict: pass',
    objects: 'Verdict: fail',
    commit: 'Reviewed ([0-9a-f]{40})',
    declined: '(a+)+b$',
  };
  reviewers.described = describedReviewer('bot', await Patterns.parseAsync(patterns));
});

/** The body as a comment, as a review of the head, and as a check's output. */
function readings(name, body) {
  const reviewer = reviewers[name];
  const comment = { author: { login: 'bot', id: 1, bot: true }, at: AT, body, editedAt: null, otherEditors: [] };
  const situation = {
    head: HEAD,
    thresholds: {},
    activity: { comments: [], reviews: [], checks: [] },
    whyStale: () => null,
  };
  return [
    reviewer.read(comment, situation),
    reviewer.read({ ...comment, state: 'commented', commit: HEAD, sequence: 1, canWrite: false }, situation),
    reviewer.readCheck?.(
      {
        name: CHECKS[name],
        state: 'success',
        output: body,
        // Bugbot's summary is a log of its run, and never holds the body of a review.
        outputSummary: body.startsWith('<!-- BUGBOT_REVIEW') ? '' : body,
        outputTitle: name === 'macroscope' ? body : '',
      },
      situation,
    ),
  ].filter(Boolean);
}
const vouches = (name, body) =>
  readings(name, body).some(({ verdict, commit }) => verdict === 'clean' && commit === HEAD);
const NAMES = Object.keys(CLEAN);

test('every reviewer is fuzzed, from bodies that it reads as clean', () => {
  expect(Object.keys(reviewers).toSorted()).toEqual(NAMES.toSorted());
  for (const name of NAMES) for (const body of CLEAN[name]) expect(vouches(name, body), body).toBe(true);
});

test.each(NAMES)("%s: the author's words turn no objection into a pass or a refusal", (name) => {
  const property = fc.property(fc.constantFrom(...OBJECTING[name]), hostile(name), (body, text) =>
    readings(name, body(text)).every(({ verdict }) => verdict !== 'clean' && verdict !== 'declined'),
  );
  fc.assert(property, SEEDED);
});

test.each(NAMES.filter((name) => NOT_OF_THE_HEAD[name].length > 0))(
  "%s: the author's words move no verdict to the head",
  (name) => {
    const property = fc.property(
      fc.constantFrom(...NOT_OF_THE_HEAD[name]),
      hostile(name),
      (body, text) => !vouches(name, body(text)),
    );
    fc.assert(property, SEEDED);
  },
);

// A pattern that backtracks would run into the test's time limit.
test.each(NAMES)('%s: 65 KB of any one piece, repeated, is read', (name) => {
  const stubs = piecesOf(name).flatMap((piece) => [piece, `${piece}\n`, piece.slice(0, Math.ceil(piece.length * 0.6))]);
  for (const stub of name === 'described' ? ['a', 'Reviewed ', `Reviewed ${HEAD}\n`, '`'] : stubs) {
    const flood = stub.repeat(Math.ceil(65_536 / stub.length));
    readings(name, flood);
    for (const body of OBJECTING[name]) expect(vouches(name, body(flood))).toBe(false);
  }
});
