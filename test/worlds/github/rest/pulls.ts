import { demand } from '../accounts.ts';
import { refuse } from '../errors.ts';
import { onceComputed } from '../lazy.ts';
import { commitNamed, makeCommit } from '../commits.ts';
import { compare } from '../git/graph.ts';
import { mergeabilityOf, mergedTree, mergeStateOf, requestMerge } from '../merging.ts';
import { addEvent, branchTip, contentOf, MAX_COMMITS, MAX_FILES, pushTo } from '../pulls.ts';
import type { Pull, Repo } from '../state.ts';
import { accepts, type Call, notFound, paged, Reply, type Routes, repoJson, userJson } from './call.ts';
import { commitAt, commitJson, diffReply, fileJson } from './git.ts';

function pullAt({ repo, token }: Call, number: string): Pull {
  demand(token, repo, 'pull_requests');
  return repo.pulls[Number(number) - 1] ?? notFound();
}

export function pullJson(repo: Repo, pull: Pull) {
  const { number, title, body, merged, fork } = pull;
  const headRepo = fork ? { name: repo.name, full_name: `${fork.owner}/${repo.name}`, fork: true } : repoJson(repo);
  return {
    node_id: `PR_${repo.id}_${number}`,
    number,
    html_url: `${repo.url}/pull/${number}`,
    title,
    body,
    state: pull.state === 'OPEN' ? 'open' : 'closed',
    draft: pull.isDraft,
    user: userJson(pull.author),
    labels: pull.labels.map((name) => ({ name })),
    head: {
      ref: pull.branch,
      label: `${fork?.owner ?? repo.owner}:${pull.branch}`,
      sha: pull.head.oid,
      repo: headRepo,
    },
    base: { ref: pull.base, label: `${repo.owner}:${pull.base}`, sha: pull.baseCommit.oid, repo: repoJson(repo) },
    created_at: pull.createdAt,
    updated_at: pull.updatedAt,
    closed_at: pull.closedAt,
    merged_at: merged?.at ?? null,
    merge_commit_sha: merged?.commit.oid ?? null,
  };
}

export const pullRoutes: Routes = {
  'GET /pulls'(call) {
    const { repo, token, query } = call;
    demand(token, repo, 'pull_requests');
    const { state = 'open', head, base, sort, direction = sort === 'updated' ? 'asc' : 'desc' } = query;
    const pulls = repo.pulls
      .map((pull) => pullJson(repo, pull))
      .filter(
        (pull) =>
          ['all', pull.state].includes(state) &&
          (!head || head === pull.head.label) &&
          (!base || base === pull.base.ref),
      );
    if (sort === 'updated') pulls.sort((a, b) => a.updated_at.localeCompare(b.updated_at));
    return paged(call, direction === 'desc' ? pulls.reverse() : pulls, (pull) => pull);
  },
  'GET /pulls/:number'(call, number) {
    const { repo } = call;
    const pull = pullAt(call, number);
    const { files, commits } = contentOf(pull);
    if (accepts(call, 'diff')) return diffReply(files);
    return {
      ...pullJson(repo, pull),
      merged: pull.merged !== null,
      merged_by: userJson(pull.merged?.by),
      mergeable: { MERGEABLE: true, CONFLICTING: false, UNKNOWN: null }[onceComputed(repo, pull, mergeabilityOf)],
      mergeable_state: onceComputed(repo, pull, mergeStateOf).toLowerCase(),
      changed_files: files.length,
      commits: commits.length,
    };
  },
  'GET /pulls/:number/files'(call, number) {
    const pull = pullAt(call, number);
    return paged(call, contentOf(pull).files.slice(0, MAX_FILES), (file) => fileJson(call.repo, pull.head, file));
  },
  'GET /pulls/:number/commits'(call, number) {
    return paged(call, contentOf(pullAt(call, number)).commits.slice(0, MAX_COMMITS), (commit) =>
      commitJson(call.repo, commit),
    );
  },
  'GET /commits/*ref/pulls': (call, ref) => paged(call, commitAt(call, ref).pulls, (pull) => pullJson(call.repo, pull)),
  'PATCH /pulls/:number'(call, number) {
    const { repo, token, body } = call;
    demand(token, repo, 'pull_requests', 'write');
    const pull = pullAt(call, number);
    if (!repo.branches.has(body.base)) refuse(422, 'Validation Failed');
    addEvent(repo, pull, 'BaseRefChangedEvent', token.account, {
      previousRefName: pull.base,
      currentRefName: body.base,
    });
    Object.assign(pull, {
      listedFirst: contentOf(pull).commits,
      base: body.base,
      baseCommit: commitNamed(repo, body.base),
    });
    return pullJson(repo, pull);
  },
  /** Every refusal is a 422. No fork of the stand-in allows edits by maintainers. */
  'PUT /pulls/:number/update-branch'(call, number) {
    const { repo, token, body } = call;
    demand(token, repo, 'contents', 'write');
    const pull = pullAt(call, number);
    const base = commitNamed(repo, pull.base);
    if (pull.fork) refuse(422, "user doesn't have permission to update head repository");
    if ((body.expected_head_sha ?? pull.head.oid) !== branchTip(repo, pull).oid)
      refuse(422, "expected head sha didn't match current head ref.");
    if (compare(base, pull.head).behind.length === 0) refuse(422, 'There are no new commits on the base branch.');
    const tree = mergedTree(base, pull.head) ?? refuse(422, 'merge conflict between base and head');
    const message = `Merge branch '${pull.base}' into ${pull.branch}`;
    pushTo(
      repo,
      pull,
      makeCommit(repo, [pull.head, base], tree, { by: token.account, message, signed: 'github' }),
      token.account,
    );
    return new Reply(202, { message: 'Updating pull request branch.' });
  },
  'PUT /pulls/:number/merge'(call, number) {
    const { sha: head, merge_method: method, commit_title: title, commit_message: body } = call.body;
    if (![undefined, 'merge', 'squash', 'rebase'].includes(method)) refuse(422, 'Validation Failed');
    const pull = call.repo.pulls[Number(number) - 1] ?? notFound();
    const { oid } = requestMerge(call.repo, pull, call.token, { head, method, title, body });
    return { sha: oid, merged: true, message: 'Pull Request successfully merged' };
  },
};
