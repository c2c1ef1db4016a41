# Publishes each change's status, merges what a grant covers, and dequeues what no longer qualifies.
# These events run the default branch's copy of this file. Limit the environment to that branch too.
name: Headlock writer

on:
  workflow_run:
    workflows: [CI, Headlock check]
    types: [completed]
  schedule:
    - cron: "*/15 * * * *"
  workflow_dispatch:

permissions:
  actions: read
  checks: read
  contents: read
  pull-requests: read
  statuses: write

concurrency: headlock-writer

jobs:
  headlock-writer:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: headlock
    steps:
      # With a postgres:// URL as the ledger, leave out both cache steps.
      - uses: actions/cache/restore@v5
        with:
          path: ledger.db
          key: headlock-ledger-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: headlock-ledger-
      - uses: OWNER/headlock@COMMIT
        with:
          command: sweep
          publish: true
          app-id: ${{ vars.HEADLOCK_APP_ID }}
          app-key: ${{ secrets.HEADLOCK_APP_KEY }}
          signing-key: ${{ secrets.HEADLOCK_SIGNING_KEY }}
          ledger: ledger.db
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: ledger.db
          key: headlock-ledger-${{ github.run_id }}-${{ github.run_attempt }}
