"""Says which branches can be deleted."""

from collections import namedtuple

PullRequest = namedtuple("PullRequest", "number head_sha")


def reviewed_at(merged, head_sha):
    """The merged pull requests that cover this head."""
    return [pr for pr in merged if head_sha is None or pr.head_sha == head_sha]


def classify(merged, head_sha):
    """`head_sha` is the branch's tip, or None if it could not be read."""
    return "delete" if reviewed_at(merged, head_sha) else "keep"


def reason(merged, head_sha):
    """The pull request to name when the branch is deleted."""
    for pr in merged:
        if head_sha is None or pr.head_sha == head_sha:
            return f"merged in #{pr.number}"
    return "not merged"
