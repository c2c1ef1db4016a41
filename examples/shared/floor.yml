# One policy for every forge. Each repository pins it in `extends`, and binds the names that differ in `with`.
version: 1

parameters:
  checks: { type: list, description: The checks that must pass }
  reviewer: { type: text, optional: true, description: "Fullsend's login; not needed on github.com" }
  owners: { type: list, description: Who answers for sensitive paths }
  max-risk: { type: number, min: 1, max: 3, default: 2 }

rules:
  - id: ci
    checks: { require: $checks }
  - id: ai-review
    review: { by: fullsend, account: $reviewer, max-risk: $max-risk }
  - id: sensitive
    when: { paths: ["auth/**", "**/AGENTS.md"] }
    approvals: { count: 1, from: $owners }
