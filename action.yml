name: Headlock
description: Judge, merge or verify a pull request on evidence bound to its exact head. It never checks out or runs its code.
branding: { icon: lock, color: gray-dark }

inputs:
  command:
    description: check, merge, sweep or verify. On a merge_group event, check judges the group.
    default: check
  change:
    description: The pull request's number, where the event names none.
  scope:
    description: For sweep, repository or event. With event, it sweeps only the event's pull request, where it has one.
    default: repository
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
  ledger-branch:
    description: For merge and sweep, the branch that keeps the ledger between jobs. Not used with PostgreSQL.
    default: headlock/ledger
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
    description: allow, wait, hold or error, by the command's exit code; none if no open pull request has the event's head.
  folder:
    description: Holds report.md, a merge's receipt.json and the results of verify.

runs:
  using: node24
  main: action/start.js
