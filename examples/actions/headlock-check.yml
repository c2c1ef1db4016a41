# Says in the job's summary whether a change may merge. It only reads, and blocks nothing.
name: Headlock check

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  pull_request_review:

permissions:
  actions: read
  checks: read
  contents: read
  pull-requests: read
  statuses: read

jobs:
  headlock-check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: OWNER/headlock@COMMIT
        with:
          wait: 5m
          advisory: true
