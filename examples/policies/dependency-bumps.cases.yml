version: 1
policy: dependency-bumps.yml
defaults:
  author: dependabot[bot]
  files: [package.json, package-lock.json]
  checks: { test: success }
cases:
  - name: A minor bump
    facts: { commits: ["Bumps webpack from 5.1.0 to 5.2.0."] }
    expect: allow
  - name: A major bump
    facts: { commits: ["Bumps webpack from 5.1.0 to 6.0.0."] }
    expect: wait
    reason: bump-too-large
  - name: A human's approved pull request
    facts: { author: contributor, files: [src/app.ts], approvals: [maintainer] }
    expect: allow
