# Every change is sealed by a trusted signer, and countersigned by a witness.
# Write `strict-local` to do without the witness.
version: 1
profile: strict-team
steps:
  - args: [check, "{snapshot}", --base, "{base}", --trust, "{trust}", --witness, "{witness}", --key-pins, "{key-pins}", --json]
    output: json
require:
  invariants: [no-contradiction]
