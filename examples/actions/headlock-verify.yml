# Verifies an agent's notes with the bundled headlock-memory. It only reads, and posts nothing.
name: Headlock verify

on:
  pull_request:

permissions:
  contents: read

jobs:
  headlock-verify:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # Only the default branch's policy is checked out. The pins are repository variables.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          sparse-checkout: .github
          persist-credentials: false
      - uses: OWNER/headlock@COMMIT
        with:
          command: verify
          policy: .github/verify.yml
          policy-sha256: ${{ vars.VERIFY_POLICY_SHA256 }}
          verifier-sha256: ${{ vars.VERIFIER_SHA256 }}
