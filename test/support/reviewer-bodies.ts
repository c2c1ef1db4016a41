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
