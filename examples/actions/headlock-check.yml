# Says in the job's summary whether a pull request may merge. It only reads, and blocks nothing.
# After a review, its end also starts the writer, which must not run on that event itself.
name: Headlock check

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, labeled, unlabeled, edited]
  pull_request_review:

permissions: {}

jobs:
  headlock-check:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: read
      checks: read
      contents: read
      pull-requests: read
      statuses: read
    steps:
      - uses: OWNER/headlock@COMMIT
        with:
          advisory: true
