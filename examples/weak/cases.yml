# Every case passes. Only the decoys show what is wrong.
version: 1
policy: policy.yml
defaults:
  checks: { test: success }
cases:
  - { name: Approved code, facts: { approvals: [maintainer] }, expect: allow }
  - { name: Unapproved code, expect: wait }
  - { name: A page of the docs, facts: { files: [docs/guide.md] }, expect: allow }
  - { name: A change to auth, facts: { files: [auth/session.ts], approvals: [security-lead] }, expect: allow }
