import { demand } from '../accounts.ts';
import { findCommit, shownId } from '../commits.ts';
import { refuse } from '../errors.ts';
import { diff, diffText, type FileChange, hunkOf } from '../git/diff.ts';
import { compare } from '../git/graph.ts';
import { entriesOf, entryAt, isTree, type Leaf, modeOf, type Tree, typeOf } from '../git/tree.ts';
import { MAX_COMMITS, MAX_FILES } from '../pulls.ts';
import type { Commit, Repo } from '../state.ts';
import { accepts, type Call, notFound, paged, plainText, type Routes, userJson } from './call.ts';

const FILES_A_PAGE = 300;
const MAX_TREE_ENTRIES = 100_000;
const MAX_CONTENT_BYTES = 1024 * 1024;

export function commitAt({ repo, token }: Call, ref: string): Commit {
  demand(token, repo, 'contents');
  return findCommit(repo, ref) ?? notFound(`No commit found for the ref ${ref}`);
}

export function commitJson(repo: Repo, commit: Commit) {
  const { oid, message, date, signature } = commit;
  const [author, committer] = [commit.author, commit.committer].map(({ name, email }) => ({ name, email, date }));
  const verification = {
    verified: signature?.isValid ?? false,
    reason: !signature ? 'unsigned' : signature.isValid ? 'valid' : 'invalid',
  };
  return {
    sha: oid,
    html_url: `${repo.url}/commit/${oid}`,
    commit: { message, author, committer, verification, tree: { sha: shownId(repo, commit.tree) } },
    author: userJson(commit.author.account),
    committer: userJson(signature?.wasSignedByGitHub ? signature.signer : commit.committer.account),
    parents: commit.parents.map((parent) => ({ sha: parent.oid })),
  };
}

export function fileJson(repo: Repo, head: Commit, change: FileChange) {
  const { path, previousPath, before, after } = change;
  const { additions, deletions, patch } = hunkOf(change);
  return {
    sha: shownId(repo, after ?? before),
    filename: path,
    previous_filename: previousPath,
    status: previousPath ? 'renamed' : !before ? 'added' : after ? 'modified' : 'removed',
    additions,
    deletions,
    changes: additions + deletions,
    patch,
    blob_url: `${repo.url}/blob/${head.oid}/${encodeURIComponent(path)}`,
    contents_url: `${repo.site.url}/api/v3/repos/${repo.owner}/${repo.name}/contents/${encodeURIComponent(path)}?ref=${head.oid}`,
  };
}

export function diffReply(files: FileChange[]) {
  if (files.length > FILES_A_PAGE) refuse(406, 'Sorry, the diff exceeded the maximum number of files (300).');
  return plainText(files.map(diffText).join(''));
}

const sizeOf = (entry: Tree | Leaf) =>
  typeOf(entry) === 'blob' ? Buffer.byteLength((entry as Leaf).content) : undefined;
const base64Lines = ({ content }: Leaf) =>
  Buffer.from(content)
    .toString('base64')
    .replaceAll(/.{1,60}/g, '$&\n');

function contentJson(repo: Repo, path: string, entry: Tree | Leaf) {
  const type = { '040000': 'dir', '120000': 'symlink', '160000': 'submodule' }[modeOf(entry)] ?? 'file';
  return { type, name: path.split('/').at(-1), path, sha: shownId(repo, entry), size: sizeOf(entry) ?? 0 };
}

function contents(call: Call, path = '') {
  const entry = entryAt(commitAt(call, call.query.ref ?? 'HEAD').tree, path) ?? notFound();
  if (isTree(entry))
    return [...entriesOf(entry, false, path && `${path}/`)]
      .slice(0, 1000)
      .map((each) => contentJson(call.repo, ...each));
  if (accepts(call, 'raw')) return plainText(entry.content);
  const summary = contentJson(call.repo, path, entry);
  if (summary.type !== 'file') return { ...summary, target: summary.type === 'symlink' ? entry.content : undefined };
  if (summary.size > MAX_CONTENT_BYTES) return { ...summary, encoding: 'none', content: '' };
  return { ...summary, encoding: 'base64', content: base64Lines(entry) };
}

function comparison(call: Call, from: string, to: string) {
  const { repo, query } = call;
  const [base, head] = [commitAt(call, from), commitAt(call, to)];
  const { mergeBase, ahead, behind, status } = compare(base, head);
  const files = diff(mergeBase.tree, head.tree);
  if (accepts(call, 'diff')) return diffReply(files);
  const withCommits = (commits: unknown[]) => ({
    status,
    ahead_by: ahead.length,
    behind_by: behind.length,
    total_commits: ahead.length,
    base_commit: commitJson(repo, base),
    merge_base_commit: commitJson(repo, mergeBase),
    commits,
    files: Number(query.page) > 1 ? undefined : files.slice(0, FILES_A_PAGE).map((file) => fileJson(repo, head, file)),
  });
  const view = (commit: Commit) => commitJson(repo, commit);
  return query.page || query.per_page
    ? paged(call, ahead, view, withCommits)
    : withCommits(ahead.slice(-MAX_COMMITS).map(view));
}

export const gitRoutes: Routes = {
  'GET /contents/?': contents,
  'GET /contents/*path': contents,
  'GET /compare/*base\\.\\.\\.*head': comparison,
  'GET /commits/(?!.+/check-(?:runs|suites)$)*ref'(call, ref) {
    const { repo } = call;
    const commit = commitAt(call, ref);
    const files = diff(commit.parents[0]?.tree, commit.tree);
    if (accepts(call, 'diff')) return diffReply(files);
    const view = (file: FileChange) => fileJson(repo, commit, file);
    return paged(
      call,
      files.slice(0, MAX_FILES),
      view,
      (page) => ({ ...commitJson(repo, commit), files: page }),
      FILES_A_PAGE,
    );
  },
  'GET /git/ref/heads/*name'({ repo, token }, name) {
    demand(token, repo, 'contents');
    return { ref: `refs/heads/${name}`, object: { type: 'commit', sha: (repo.branches.get(name) ?? notFound()).oid } };
  },
  'GET /git/blobs/:sha'(call, sha) {
    demand(call.token, call.repo, 'contents');
    const blob = call.repo.objects.get(sha);
    if (!blob || isTree(blob)) return notFound();
    return accepts(call, 'raw')
      ? plainText(blob.content)
      : { sha, size: sizeOf(blob), encoding: 'base64', content: base64Lines(blob) };
  },
  'GET /git/trees/*name'({ repo, token, query }, name) {
    demand(token, repo, 'contents');
    const [revision, folder = ''] = name.split(':');
    const root = findCommit(repo, revision)?.tree ?? repo.objects.get(revision);
    const tree = isTree(root) && entryAt(root, folder);
    if (!isTree(tree)) return notFound();
    const entries = [...entriesOf(tree, 'recursive' in query)];
    return {
      sha: shownId(repo, tree),
      truncated: entries.length > MAX_TREE_ENTRIES,
      tree: entries.slice(0, MAX_TREE_ENTRIES).map(([path, entry]) => ({
        path,
        mode: modeOf(entry),
        type: typeOf(entry),
        sha: shownId(repo, entry),
        size: sizeOf(entry),
      })),
    };
  },
};
