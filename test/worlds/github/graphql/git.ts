import { demand, identityOf } from '../accounts.ts';
import { findCommit, shownId } from '../commits.ts';
import { refuse } from '../errors.ts';
import { diff, hunkOf } from '../git/diff.ts';
import { compare, historyOf } from '../git/graph.ts';
import { entriesOf, entryAt, isBinary, isTree, type Leaf, modeOf, oidOf, type Tree, typeOf } from '../git/tree.ts';
import type { Commit, Identity, Repo, Token } from '../state.ts';
import { statusView, suitesOf } from './checks.ts';
import { connection } from './connection.ts';
import { gitActorView, userView } from './people.ts';
import { pullsOf } from './pull.ts';
import { repositoryView } from './repository.ts';
import { protectionFields } from './rules.ts';

const MAX_TEXT_BYTES = 512_000;

function objectView(repo: Repo, entry: Tree | Leaf, path = '') {
  if (isTree(entry)) {
    const entries = () => [...entriesOf(entry, false, path && `${path}/`)].map((each) => entryView(repo, ...each));
    return { __typename: 'Tree', oid: () => shownId(repo, entry), entries };
  }
  if (typeOf(entry) === 'commit') return null;
  const bytes = Buffer.from(entry.content);
  return {
    __typename: 'Blob',
    oid: shownId(repo, entry),
    byteSize: bytes.length,
    isBinary: isBinary(entry),
    isTruncated: bytes.length > MAX_TEXT_BYTES,
    text: isBinary(entry) ? null : bytes.subarray(0, MAX_TEXT_BYTES).toString(),
  };
}

function entryView(repo: Repo, path: string, entry: Tree | Leaf) {
  return {
    name: path.split('/').at(-1),
    path,
    mode: Number.parseInt(modeOf(entry), 8),
    type: typeOf(entry),
    size: typeOf(entry) === 'blob' ? Buffer.byteLength((entry as Leaf).content) : 0,
    oid: () => shownId(repo, entry),
    object: () => objectView(repo, entry, path),
  };
}

/** By id, or by an expression such as `main` or `HEAD:docs/a.md`. What is missing is null, with no error. */
export function findObject(repo: Repo, { oid, expression = oid }) {
  const [, revision, path] = /^([^:]*)(?::(.*))?$/s.exec(expression ?? '');
  const commit = findCommit(repo, revision);
  if (commit && path === undefined) return commitView(repo, commit);
  const entry = commit ? entryAt(commit.tree, path) : repo.objects.get(expression);
  return entry ? objectView(repo, entry, path) : null;
}

/** The author, and whoever a `Co-authored-by` trailer names. */
function authorsOf(repo: Repo, commit: Commit): Identity[] {
  const named = [...commit.message.matchAll(/^co-authored-by: *(.*?) *<(.+)>/gim)].map(([, name, email]) => {
    const account = [...repo.site.accounts.values()].find((each) => identityOf(each).email === email);
    return { name, email, account: account ?? null };
  });
  return [commit.author, ...named];
}

function historyView(repo: Repo, tip: Commit, args) {
  const { path, since, until } = args;
  const idAt = (commit?: Commit) => {
    const entry = commit && entryAt(commit.tree, path);
    return entry && modeOf(entry) + oidOf(entry);
  };
  const touchesPath = (commit: Commit) =>
    [commit.parents[0], ...commit.parents].every((parent) => idAt(parent) !== idAt(commit));
  const commits = historyOf(tip)
    .filter(
      ({ date }) =>
        !(since && Date.parse(date) < Date.parse(since)) && !(until && Date.parse(date) > Date.parse(until)),
    )
    .filter((commit) => !path || touchesPath(commit));
  return connection(commits, args, (commit) => commitView(repo, commit), { handled: ['path', 'since', 'until'] });
}

const linesOf = ({ parents, tree }: Commit, kind: 'additions' | 'deletions') =>
  diff(parents[0]?.tree, tree).reduce((sum, change) => sum + hunkOf(change)[kind], 0);

export function commitView(repo: Repo, commit?: Commit | null) {
  if (!commit) return null;
  const { oid, message, date, signature } = commit;
  return {
    __typename: 'Commit',
    id: `C_${repo.id}_${oid}`,
    oid,
    abbreviatedOid: oid.slice(0, 7),
    url: `${repo.url}/commit/${oid}`,
    message,
    messageHeadline: () => message.split('\n')[0],
    messageBody: () => message.split('\n').slice(1).join('\n').trim(),
    authoredDate: date,
    committedDate: date,
    pushedDate: null,
    author: () => gitActorView(commit.author, date),
    committer: () => gitActorView(commit.committer, date),
    committedViaWeb: signature?.wasSignedByGitHub ?? false,
    authors: (args) => connection(authorsOf(repo, commit), args, (author) => gitActorView(author, date)),
    signature: () =>
      signature && {
        ...signature,
        __typename: 'GpgSignature',
        signer: userView(signature.signer),
        state: signature.isValid ? 'VALID' : 'INVALID',
      },
    parents: (args) => connection(commit.parents, args, (parent) => commitView(repo, parent)),
    history: (args) => historyView(repo, commit, args),
    additions: () => linesOf(commit, 'additions'),
    deletions: () => linesOf(commit, 'deletions'),
    changedFilesIfAvailable: () => diff(commit.parents[0]?.tree, commit.tree).length,
    tree: () => objectView(repo, commit.tree),
    file({ path }, token: Token) {
      demand(token, repo, 'contents');
      return entryView(
        repo,
        path,
        entryAt(commit.tree, path) ?? refuse(404, `Could not resolve file for path '${path}'.`),
      );
    },
    checkSuites(args, token: Token) {
      demand(token, repo, 'checks');
      return suitesOf(repo, commit, args);
    },
    status(_, token: Token) {
      demand(token, repo, 'statuses');
      return statusView(commit);
    },
    associatedPullRequests: (args) => pullsOf(repo, commit.pulls, args),
    repository: () => repositoryView(repo),
  };
}

function comparisonView(repo: Repo, base: Commit, headRef: string) {
  const head = findCommit(repo, headRef) ?? refuse(404, `Could not resolve head ref '${headRef}'.`);
  const { ahead, behind, status } = compare(base, head);
  return {
    aheadBy: ahead.length,
    behindBy: behind.length,
    status: status.toUpperCase(),
    baseTarget: commitView(repo, base),
    headTarget: commitView(repo, head),
    commits: (args) => connection(ahead, args, (commit) => commitView(repo, commit)),
  };
}

export function refView(repo: Repo, name: string, tip = repo.branches.get(name)) {
  if (!tip) return null;
  return {
    __typename: 'Ref',
    id: `REF_${repo.id}_${name}`,
    name,
    prefix: 'refs/heads/',
    target: () => commitView(repo, tip),
    compare: ({ headRef }) => comparisonView(repo, tip, headRef),
    associatedPullRequests: (args) => pullsOf(repo, repo.pullsByBranch.get(name) ?? [], args),
    repository: () => repositoryView(repo),
    ...protectionFields(repo, name),
  };
}
