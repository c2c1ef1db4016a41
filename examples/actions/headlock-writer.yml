# Publishes each pull request's status, merges what a grant covers, and dequeues what no longer qualifies.
# An event sweeps its own pull request, and the schedule sweeps them all. Receipts go to the branch headlock/ledger.
name: Headlock writer

# These events run the default branch's copy of this file, with secrets. That is safe only because no step checks out
# or runs a pull request's code, or reads its artifacts: add none that does.
on: # zizmor: ignore[dangerous-triggers]
  pull_request_target:
    types: [opened, synchronize, reopened, closed, ready_for_review, converted_to_draft, labeled, unlabeled, edited]
  issue_comment:
  workflow_run:
    workflows: [CI, Headlock check]
    types: [completed]
  check_suite:
    types: [completed]
  schedule:
    - cron: "7,22,37,52 * * * *"
  workflow_dispatch:

permissions: {}

jobs:
  headlock-writer:
    # Leaves out comments on issues, and a check that pull_request_target has already answered.
    if: >-
      (github.event_name != 'issue_comment' || github.event.issue.pull_request) &&
      (github.event.workflow_run.name != 'Headlock check' || github.event.workflow_run.event != 'pull_request')
    runs-on: ubuntu-latest
    timeout-minutes: 30
    environment: headlock # limit it to the default branch
    # One job at a time for each pull request, so that an older reading is not published over a newer one.
    concurrency: >-
      headlock-writer-${{ github.event.pull_request.number || github.event.issue.number ||
      github.event.workflow_run.pull_requests[0].number || github.event.check_suite.pull_requests[0].number ||
      github.event.workflow_run.head_sha || github.event.check_suite.head_sha || 'all' }}
    permissions:
      actions: read
      checks: read
      contents: read
      pull-requests: read
      statuses: write
    steps:
      - uses: OWNER/headlock@COMMIT
        with:
          command: sweep
          scope: event
          publish: true
          app-id: ${{ vars.HEADLOCK_APP_ID }}
          app-key: ${{ secrets.HEADLOCK_APP_KEY }}
          signing-key: ${{ secrets.HEADLOCK_SIGNING_KEY }}
