version: 1
policy: docs-only.yml
defaults:
  checks: { test: success }
cases:
  - name: A page of the docs
    facts: { files: [docs/guide.md] }
    expect: allow
  - name: Code among the docs
    facts: { files: [docs/guide.md, docs/conf.py] }
    expect: wait
    reason: paths-outside
  - name: Approved code
    facts: { files: [src/app.ts], approvals: [maintainer] }
    expect: allow
