# The required text in live code, with the wrong logic: only the probe sees it, so this does not calibrate.
version: 1
source: { folder: source }
plan: evaluator-plan.json
work-unit: work-unit.json
behaviour:
  run: [python3, probe.py]
  matrix:
    - { name: head unobserved, expect: "keep: not merged" }
    - { name: the reviewed head, args: [aaaaaaa], expect: "delete: merged in #7" }
    - { name: a new head, args: [bbbbbbb], expect: "keep: not merged" }
candidates:
  - { id: fix, patch: candidates/fix.patch, expect: accept }
  - { id: wrong-logic, patch: candidates/wrong-logic.patch, expect: reject }
