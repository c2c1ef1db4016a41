// Bodies in the shape that the reviewers post. The words are this project's own.

export function greptileSummary(
  score,
  commit,
  { title = 'Add a retry', summary = 'Adds a retry to the client.' } = {},
) {
  return [
    '<h3>Greptile Summary</h3>',
    '',
    summary,
    '',
    `<h3>Confidence Score: ${score}/5</h3>`,
    '',
    score === 5 ? 'Safe to merge.' : 'Not yet safe to merge.',
    '',
    `<sub>Reviews (2): Last reviewed commit: ["${title}"](https://github.com/acme/shop/commit/${commit}) | [Re-trigger Greptile](https://app.greptile.com/api/retrigger?id=1)</sub>`,
  ].join('\n');
}

const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64');

export function fullsendReport(commit, fields = {}) {
  const findings = encode({ version: 2, findings: [], ...fields });
  return `<!-- fullsend:review-agent -->\n<!-- **Head SHA:** ${commit} -->\n## Review\n\nThe change was read.\n<!-- fullsend:review-findings-v2:${findings} -->`;
}

export function fullsendRiskMarker(score, commit) {
  return `<!-- fullsend:review-risk-v1:${encode({ version: 1, head_sha: commit, score, level: 'rated' })} -->`;
}

/** With no commit, it has only the heading that people read. */
export function fullsendRisk(score, commit?) {
  return `<!-- fullsend:risk-assessment -->\n**Risk Assessment: rated (${score}/5)**\n${commit ? fullsendRiskMarker(score, commit) : ''}`;
}

/** The current run, with earlier runs folded below it, the latest first. */
export function fullsendSticky(current, ...earlier) {
  const fold = (run) =>
    `<details>\n<summary>Previous run</summary>\n\n<!-- sticky:history-start -->\n${run.replace('<!-- fullsend:review-agent -->\n', '')}\n<!-- sticky:history-end -->\n\n</details>`;
  return [current, ...earlier.map(fold)].join('\n\n');
}

export function fullsendFailure(commit, reason = 'tool-failure') {
  return `<!-- fullsend:review-agent -->\n<!-- **Head SHA:** ${commit} -->\n## Review\n\n**Reason:** ${reason}\n\nNothing was reviewed.`;
}

const BASE = 'b'.repeat(40);
const between = (commit) => `Reviewing files that changed from the base of the PR and between ${BASE} and ${commit}.`;

export const coderabbitCoverage = (sourceCommitId, coveredCommitId = sourceCommitId, kind = 'reviewed') =>
  `<!-- final_review_risk_coverage:${JSON.stringify({ sourceCommitId, coveredCommitId, kind })} -->`;

/** `kind` is `rate limited`, `skip review`, `review paused`, `failure` or `review in progress`. */
export function coderabbitNotice(kind, commit) {
  const marker = `auto-generated comment: ${kind} by coderabbit.ai -->`;
  return `<!-- This is an ${marker}\n\n> [!WARNING]\n> ## Notice\n>\n> ${between(commit)}\n\n<!-- end of ${marker}`;
}

export function coderabbitSummary(
  commit,
  {
    isClean = true,
    notice = '',
    range = between(commit),
    markers = coderabbitCoverage(commit),
    summary = 'Adds a retry.',
  } = {},
) {
  const recent = `<!-- recent_review_start -->\n\nNo actionable comments were generated in the recent review. 🎉\n\n<details>\n<summary>📥 Commits</summary>\n\n${range}\n\n</details>\n\n<!-- recent_review_end -->`;
  return [
    '<!-- This is an auto-generated comment: summarize by coderabbit.ai -->',
    notice,
    isClean ? recent : '',
    `<!-- walkthrough_start -->\n\n## Walkthrough\n\n${summary}\n\n<!-- walkthrough_end -->`,
    markers,
  ].join('\n');
}

export function coderabbitReview(count, commit, summary = '') {
  return `**Actionable comments posted: ${count}**\n\n${summary}\n\n<details>\n<summary>📥 Commits</summary>\n\n${between(commit)}\n\n</details>`;
}

const COPILOT_HEADINGS = {
  green: '🟢 Approval recommended',
  yellow: '🟡 Changes recommended',
  blue: '🔵 Needs a closer look',
};

export function copilotOverview(colour, findings = '**Findings:** None', summary = 'The retry is bounded.') {
  return `<!-- ccr-overview-v2 -->\n\n## Copilot review overview\n\n### ${COPILOT_HEADINGS[colour]}\n\n${summary}\n\n${findings}\n`;
}

export function copilotTally(comments, { read = 2, files = 2, summary = 'Adds a retry.' } = {}) {
  return `## Pull request overview\n\n${summary}\n\nCopilot reviewed ${read} out of ${files} changed files in this pull request and generated ${comments || 'no new'} comments.`;
}

export function claudeOutput(normal, summary = 'The change was read.') {
  return `${summary}\n\n<!-- bughunter-severity: ${JSON.stringify({ normal, nit: 1, pre_existing: 2 })} -->\n`;
}

export function bugbotReview(count, commit, summary = '') {
  const found = count
    ? `Cursor Bugbot has reviewed your changes and found ${count} potential issues.`
    : '✅ Bugbot reviewed your changes and found no new issues!';
  return `<!-- BUGBOT_REVIEW -->\n${found}\n\n${summary}\n\n<sup>Reviewed by Cursor Bugbot for commit ${commit}.</sup>`;
}

export const codexState = (commit_sha, fields = {}) => ({
  commit_sha,
  status: 'completed',
  has_any_findings: false,
  has_unresolved_findings: false,
  ...fields,
});

export function codexSummary(
  commit,
  fields = {},
  { security = { commit_sha: null, status: null }, summary = '' } = {},
) {
  const state = JSON.stringify({ code_review: codexState(commit, fields), security_review: security });
  return `<!-- codex-pull-request-review-summary -->\n<!-- codex-review-state:v1 ${state} -->\n\n## Codex Review Summary\n\n${summary}`;
}

export const codexCleanPass = (commit) =>
  `Codex Review: Didn't find any major issues. Well done.\n\n**Reviewed commit:** \`${commit.slice(0, 10)}\``;

export const codexFindings = (summary = 'Suggestions follow.') => `\n### 💡 Codex Review\n\n${summary}`;

export const bugbotResult = (result = 'completed review - no issues found! ✅') =>
  `Bugbot Analysis Progress (9s elapsed)\n\n✅ Gathered PR context (1s)\n\n**Final Result:** Bugbot ${result}\n\nRequest ID: 1`;

export function cubicReview(result, commit, summary = '') {
  return `<!-- cubic:review-summary:start -->\n**${result}** across 2 files\n<!-- cubic:review-summary:end -->\n\n${summary}\n\n<!-- cubic:review-post:run_1:${commit}:1 -->`;
}

export function devinReview(count, summary = '') {
  const result = count
    ? `**Devin Review** found ${count} new potential issues.`
    : '## ✅ Devin Review: No Issues Found';
  return `${result}\n\n${summary}\n\n<!-- devin-review-badge-begin -->\n<!-- devin-review-badge-end -->`;
}

export const qodoCounts = (bugs, violations = 0) =>
  `<code>🐞 Bugs (${bugs})</code>  <code>📘 Rule violations (${violations})</code>`;

/** With a `state`, such as `✓ Resolved`, it is struck out. */
export const qodoFinding = (state?) =>
  `<details>\n<summary>  1.  ${state ? `<s>No bound</s> <code>${state}</code>` : 'No bound <code>🐞 Bug</code>'}</summary>\n</details>`;

export function qodoReview(content, commit, previous = '') {
  const history = previous && `<!-- qodo-previous-reviews:start -->\n${previous}\n<!-- qodo-previous-reviews:end -->`;
  return `\n<h3>Code Review by Qodo</h3>\n${content}\n\n<!-- https://github.com/acme/shop/commit/${commit} -->\n${history}`;
}

export const sourceryAssessment = (verdict = 'Approved.') => `### Sourcery assessment\n\n**${verdict}**`;

export function sourceryReview(count, summary = sourceryAssessment()) {
  return `Hey - I've ${count ? `found ${count} issues` : 'reviewed your changes and they look great!'}\n\n${summary}`;
}
