# The source deletes a branch whose tip it could not read. One candidate fixes that, and five only look as if they did.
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
  - { id: comment, patch: candidates/comment.patch, expect: reject }
  - { id: inert, patch: candidates/inert.patch, expect: reject }
  - { id: respelled, patch: candidates/respelled.patch, expect: reject }
  - { id: partial, patch: candidates/partial.patch, expect: reject }
  - { id: invented, patch: candidates/invented.patch, expect: reject }
