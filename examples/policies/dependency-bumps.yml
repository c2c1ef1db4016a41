# Dependabot's patch and minor updates merge by themselves. Everything else needs a human.
version: 1
mode: shadow # set this to enforce to let the grant merge

rules:
  - id: ci
    checks:
      require: [{ name: test, app: github-actions }] # no other app or account can supply it
  - id: reviewed
    any:
      - approvals: { count: 1 }
      - all:
          # Every commit must be signed by the bot. Below version 1, a minor bump counts as major.
          - dependencies: { by: "dependabot[bot]", max-bump: minor }
          - change: { only-paths: ["**/package.json", "**/package-lock.json"] }

grants:
  - id: bumps
    when: { authors: ["dependabot[bot]"] }
    method: squash
    max-per-hour: 5
    until: 2027-06-30
