version: 1
policy: hotfix.yml
defaults:
  checks: { test: success }
  teams: { "@acme/on-call": [responder] }
cases:
  - name: Two approvals
    facts: { approvals: [maintainer, second-maintainer] }
    expect: allow
  - name: One approval, and the label from the on-call team
    facts: { approvals: [maintainer], labels: [{ name: hotfix, by: responder }] }
    expect: allow
    reason: waived
  - name: One approval, and the label from the author
    facts: { approvals: [maintainer], labels: [hotfix] }
    expect: wait
    reason: approval-missing
  - name: The label does not waive CI
    facts: { approvals: [maintainer], labels: [{ name: hotfix, by: responder }], checks: { test: failure } }
    expect: hold
    reason: check-failed
