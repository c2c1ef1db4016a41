"""Prints what the audit does with a merged branch whose tip is the argument."""

import sys

from tools.branch_audit import PullRequest, classify, reason

merged = [PullRequest(7, "aaaaaaa")]
head = sys.argv[1] if len(sys.argv) > 1 else None
print(f"{classify(merged, head)}: {reason(merged, head)}")
