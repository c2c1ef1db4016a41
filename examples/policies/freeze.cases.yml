version: 1
policy: freeze.yml
defaults:
  checks: { test: success }
  approvals: [maintainer]
cases:
  - name: On a Wednesday
    facts: { at: 2027-03-03 }
    expect: allow
  - name: On a Saturday
    facts: { at: 2027-03-06 }
    expect: wait
    reason: frozen
  - name: On a weekday at the year's end
    facts: { at: 2027-12-22 }
    expect: wait
    reason: frozen
