version: 1
policy: agent-code.yml
defaults:
  author: coder[bot]
  checks: { test: success }
  codeowners: "/auth/ @acme/security"
  teams: { "@acme/security": [security-lead] }
cases:
  - name: An agent's pull request with a clean AI review
    facts: { ai-reviews: [greptile] }
    expect: allow
  - name: A change to auth that its owner approved
    facts: { files: [auth/session.ts], approvals: [security-lead] }
    expect: allow
  - name: A score of 4
    facts: { ai-reviews: [{ by: greptile, score: 4 }] }
    expect: wait
    reason: review-score-low
  - name: A change to auth with only an AI review
    facts: { files: [auth/session.ts], ai-reviews: [greptile] }
    expect: wait
    reason: approval-missing
