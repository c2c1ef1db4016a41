# Deliberately weak: do not copy it. `headlock calibrate examples/weak/cases.yml` finds each mistake.
version: 1
rules:
  - id: ci
    checks: { require: [test] } # any app can report a check of this name
  - id: reviewed
    any:
      - approvals: { count: 1 }
      - change: { paths: ["docs/**"] } # one changed page of docs lets any code through with it
  - id: sensitive
    when: { only-paths: ["auth/**"] } # one more file, anywhere else, switches the rule off
    approvals: { from: [security-lead] }
