# An organisation's floor, kept in acme/policies. Each repository binds its parameters and adds rules of its own.
version: 1

parameters:
  checks: { type: list, description: The checks that must succeed. }
  reviewer: { type: text, one-of: [greptile, codex], description: The AI reviewer. }
  reviewer-account: { type: text, optional: true, description: "Its login, on GitLab or Gitea." }
  max-lines: { type: number, min: 1, max: 400, default: 200 }

rules:
  - id: ci
    checks: { require: $checks }
  - id: reviewed
    any:
      - approvals: { count: 1 }
      - all:
          - change: { max-lines: $max-lines }
          - review: { by: $reviewer, account: $reviewer-account }
