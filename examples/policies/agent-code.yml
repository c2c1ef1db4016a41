# An agent's code merges on a clean AI review. Sensitive paths also need their owners.
version: 1
mode: shadow # set this to enforce to let the grant merge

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
          # Codex counts only when Greptile is out of quota, skipped the pull request or failed.
          - review: { by: greptile, min-score: 5, fallback: { by: codex } }
  - id: sensitive
    when: { paths: ["auth/**", "billing/**", "migrations/**"] }
    approvals: { from: codeowners } # from the default branch's CODEOWNERS

grants:
  - id: agent-code
    when: { authors: ["coder[bot]"] }
    method: squash
    max-per-hour: 10
    until: 2027-06-30
