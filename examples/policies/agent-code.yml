# An agent's code merges on a clean AI review. Sensitive paths also need their owners.
version: 1
mode: shadow # change to enforce, and the grant acts

rules:
  - id: ci
    checks:
      require: [{ name: test, app: github-actions }] # no other app or account can supply it
  - id: threads
    threads: {}
  - id: reviewed
    any:
      - approvals: { count: 1 }
      - all:
          - change: { authors: ["coder[bot]"], max-lines: 400 }
          # Codex counts only when Greptile is out of quota, skipped the change or failed.
          - review: { by: greptile, min-score: 5, fallback: { by: codex } }
  - id: sensitive
    when: { paths: ["auth/**", "billing/**", "migrations/**"] }
    approvals: { from: codeowners } # as CODEOWNERS stands on the default branch

grants:
  - id: agent-code
    when: { authors: ["coder[bot]"] }
    method: squash
    max-per-hour: 10
    until: 2027-06-30
