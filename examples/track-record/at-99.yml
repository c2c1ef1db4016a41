# An AI review stands in for a person only if the reviewer's judged approvals show a pass rate of 99%.
version: 1
rules:
  - id: ci
    checks: { require: [{ name: test, app: github-actions }] }
  - id: reviewed
    review: { by: greptile }
  - id: record
    track-record: { scores: scores.csv, cohort: reviewer-v2, min-rate: 0.99, min-samples: 100, window: 365d }
