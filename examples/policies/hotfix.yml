# Two approvals, as a rule. In an emergency the on-call team can waive the second, but never CI or the first.
version: 1
mode: shadow # there is no grant: people merge, once the status is green

rules:
  - id: ci
    checks:
      require: [{ name: test, app: github-actions }] # no other app or account can supply it
  - id: reviewed
    approvals: { count: 1 }
  - id: second-review
    approvals: { count: 2 }

waivers:
  # The label counts only from this team, for four hours, and until the next push. The receipt records it.
  - id: hotfix
    label: hotfix
    rules: [second-review]
    by: ["@acme/on-call"]
    for: 4h
