name: Headlock
description: Judge, merge or verify a change on evidence bound to its exact head. It never checks out or runs the change.
branding: { icon: lock, color: gray-dark }

inputs:
  command:
    description: check, merge, sweep or verify. On a merge_group event, check judges the group.
    default: check
  change:
    description: The change's number, where the event names none.
  token:
    description: The token that reads, and with publish also sets the status.
    default: ${{ github.token }}
  publish:
    description: Set the commit status "headlock".
    default: "false"
  wait:
    description: For check and merge, how long to try again while the answer is wait, such as 30m.
  advisory:
    description: Report, but never fail the step.
    default: "false"
  writer-token:
    description: For merge and sweep, the writer's own token.
  app-id:
    description: For merge and sweep, the id of the writer's GitHub App.
  app-key:
    description: The App's private key.
  signing-key:
    description: The Ed25519 key that signs receipts and verify results.
  ledger:
    description: A file path or a postgres:// URL.
  policy:
    description: For verify, the path of its policy.
  policy-sha256:
    description: The digest that the policy must have.
  verifier:
    description: For verify, the path of the executable. The default is the bundled headlock-memory.
  verifier-sha256:
    description: The digest that the executable must have.
  args:
    description: Further arguments, one on each line.

outputs:
  verdict:
    description: allow, wait, hold or error, by the command's exit code.
    value: ${{ steps.run.outputs.verdict }}
  folder:
    description: Holds report.md, a merge's receipt.json and the results of verify.
    value: ${{ steps.run.outputs.folder }}

runs:
  using: composite
  steps:
    # No input reaches this step, and no package's own script runs.
    - name: Build Headlock
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/headlock.cjs || { npm ci --ignore-scripts --include=dev --no-audit --no-fund && node scripts/build.js; }
    - name: Run Headlock
      id: run
      shell: bash
      env:
        HEADLOCK_INPUTS: ${{ toJSON(inputs) }}
      run: node "$GITHUB_ACTION_PATH/action/step.js"
