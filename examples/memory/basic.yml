# The notes must be consistent. Receipts and signatures may be absent.
version: 1
profile: basic
steps:
  - args: [check, "{snapshot}", --base, "{base}", --json]
    output: json
