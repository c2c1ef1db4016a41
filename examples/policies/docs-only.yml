# Small changes to documentation merge by themselves. Everything else needs a human.
version: 1
mode: shadow # set this to enforce to let the grant merge

rules:
  - id: ci
    checks:
      require: [{ name: test, app: github-actions }] # no other app or account can supply it
  - id: reviewed
    any:
      - approvals: { count: 1 }
      # Named by extension, since docs/ can hold code too. A symlink or a rename from elsewhere does not pass.
      - change:
          only-paths: [README.md, "docs/**/*.{md,png,jpg}"]
          max-lines: 500
          fork: false

grants:
  - id: docs
    when: { only-paths: [README.md, "docs/**/*.{md,png,jpg}"] }
    method: squash
    until: 2027-06-30
