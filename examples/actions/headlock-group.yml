# Judges every pull request of a merge group again, and sets the status "headlock" on the combined commit.
name: Headlock group

on:
  merge_group:

permissions:
  actions: read
  checks: read
  contents: read
  pull-requests: read
  statuses: write

jobs:
  headlock-group:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: OWNER/headlock@COMMIT
        with:
          publish: true
          wait: 50m
