# Approved pull requests merge by themselves, but not over the weekend or the year's end.
version: 1
mode: shadow # set this to enforce to let the grant merge

rules:
  - id: ci
    checks:
      require: [{ name: test, app: github-actions }] # no other app or account can supply it
  - id: reviewed
    approvals: { count: 1 }
  # A pull request that is already green waits too, and the result says until when.
  - id: freeze
    freeze:
      zone: Europe/Berlin
      weekly: [{ from: "Fri 16:00", to: "Mon 08:00" }]
      dates: [{ from: 2027-12-20, to: 2028-01-02 }] # both days are included

grants:
  - id: approved
    method: squash
    until: 2028-06-30
