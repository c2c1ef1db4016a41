import * as z from 'zod';
import type { Change, ChangedFile, Commit } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { type Addressee, coAuthorsAmong, expectCount } from '../collecting.ts';
import { changeUrlOn } from '../hosts.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import type { Site } from '../site.ts';
import { type GiteaApi, listOf, User } from './api.ts';
import { HOSTING } from './facts.ts';
import { readPaged } from './paging.ts';

const side = { label: z.string(), sha: Sha, repo_id: z.int() };

export const Pull = z.object({
  number: z.int(),
  title: z.string(),
  user: User,
  state: z.enum(['open', 'closed']),
  merged: z.boolean(),
  draft: z.boolean(),
  mergeable: z.boolean(),
  created_at: Instant,
  updated_at: Instant,
  /** Only a single pull request has it, not one in a list. */
  changed_files: z.int().nullish(),
  merge_base: z.string(),
  labels: listOf(z.object({ name: z.string() })),
  head: z.object({ ...side, repo: z.object({ full_name: z.string() }).nullable() }),
  base: z.object({ ...side, sha: z.string(), repo: z.object({ default_branch: z.string() }) }),
});
export type Pull = z.infer<typeof Pull>;

/** One pull request whose head is lost must not fail the whole list. */
const OpenPull = z.object({ number: z.int(), head: Pull.shape.head.extend({ sha: z.string() }) });
export type OpenPull = z.infer<typeof OpenPull>;

export function readOpenPulls(api: GiteaApi): Promise<OpenPull[]> {
  return readPaged(api, 'pull requests', `${api.repoPath}/pulls?state=open&sort=oldest`, OpenPull);
}

export function changeOf(site: Site, pull: Pull): Change {
  return {
    forge: 'gitea',
    url: changeUrlOn(HOSTING, site, pull.number),
    repo: site.repo,
    repoId: String(pull.base.repo_id),
    defaultBranch: pull.base.repo.default_branch,
    number: pull.number,
    title: pull.title,
    author: pull.user,
    state: pull.merged ? 'merged' : pull.state,
    draft: pull.draft,
    // A pull request that was pushed to refs/for/BASE has no branch, and anyone who can read may open one.
    fork: pull.head.repo_id !== pull.base.repo_id || pull.head.label === '',
    head: pull.head.sha,
    headBranch: pull.head.label,
    base: pull.base.label,
    openedAt: pull.created_at,
  };
}

const FileRow = z.object({
  filename: z.string(),
  previous_filename: z.string().optional(),
  status: z.string(),
  additions: z.int(),
  deletions: z.int(),
  contents_url: z.string(),
});
type FileRow = z.infer<typeof FileRow>;

const STATUSES: Readonly<Record<string, ChangedFile['status']>> = {
  added: 'added',
  deleted: 'deleted',
  renamed: 'renamed',
  copied: 'copied',
};

export function readFileRows(api: GiteaApi, number: number): Promise<FileRow[]> {
  return readPaged(api, 'changed files', `${api.repoPath}/pulls/${number}/files`, FileRow);
}

export function filesOf(rows: readonly FileRow[], pull: Pull): ChangedFile[] {
  // During a push the head moves before the list does.
  if (rows.some(({ contents_url }) => !contents_url.endsWith(`?ref=${pull.head.sha}`)))
    throw unusableAnswer('Gitea still lists the files of another head');
  const distinct = new Set(rows.map(({ filename }) => filename)).size;
  if (distinct < rows.length)
    throw new ForgeError(
      'A file changed its type, and Gitea then drops another file from its list.',
      'Delete that file in one pull request, and add it again in another.',
    );
  expectCount('changed files', distinct, pull.changed_files ?? distinct);
  return rows.map(({ filename, previous_filename, status, additions, deletions }) => {
    if (status === 'renamed' && !previous_filename)
      throw unusableAnswer(`Gitea did not give the old path of ${filename}`);
    return {
      path: filename,
      previousPath: previous_filename || null,
      status: STATUSES[status] ?? 'modified',
      additions,
      deletions,
    };
  });
}

const Login = z.object({ login: z.string() }).nullable();
const Signature = z.object({ verified: z.boolean(), signer: z.object({ username: z.string() }).nullish() });
const CommitRow = z.object({
  sha: Sha,
  author: Login,
  committer: Login,
  parents: listOf(z.object({ sha: Sha })),
  commit: z.object({ message: z.string(), author: z.object({ email: z.string() }), verification: Signature.nullish() }),
});

type CommitRow = z.infer<typeof CommitRow>;

export function readCommitRows(api: GiteaApi, number: number): Promise<CommitRow[]> {
  return readPaged(api, 'commits', `${api.repoPath}/pulls/${number}/commits?files=false`, CommitRow);
}

/** What `commit` has and `base` lacks. `/compare` would take a branch that is named like either id in its place. */
export function commitsBeyond(api: GiteaApi, base: string, commit: string): Promise<CommitRow[]> {
  const path = `${api.repoPath}/commits?sha=${commit}&not=${base}&stat=false&files=false&verification=false`;
  return readPaged(api, 'commits', path, CommitRow);
}

/** The commits that these build on. */
export function parentsOutside(rows: readonly CommitRow[]): string[] {
  const own = new Set(rows.map(({ sha }) => sha));
  return [...new Set(rows.flatMap(({ parents }) => parents.map(({ sha }) => sha)))].filter((sha) => !own.has(sha));
}

/** Gitea lists commits and files from a tag that is named like the base, if there is one, and so hides what it holds. */
export async function expectListedFromBase(api: GiteaApi, pull: Pull, rows: readonly CommitRow[]): Promise<void> {
  if (pull.state !== 'open') return;
  const { label, sha: tip } = pull.base;
  const doubtful = parentsOutside(rows).filter((sha) => sha !== pull.merge_base && sha !== tip);
  const unlisted = await Promise.all(doubtful.map((sha) => commitsBeyond(api, tip, sha)));
  if (unlisted.flat().length > 0)
    throw new ForgeError(
      `Gitea lists only a part of the pull request. If a tag is named ${label}, delete it.`,
      'Then check again.',
    );
}

export async function readCommits(api: GiteaApi, number: number): Promise<Commit[]> {
  return commitsOf(await readCommitRows(api, number));
}

/** Oldest first, as on the other forges. */
export function commitsOf(rows: readonly CommitRow[]): Commit[] {
  return rows.toReversed().map(({ sha, author, committer, parents, commit }) => ({
    sha,
    message: commit.message,
    author: author?.login ?? null,
    authorEmail: commit.author.email,
    writers: [...new Set([author, committer].flatMap((person) => person?.login ?? []))],
    signedBy: (commit.verification?.verified && commit.verification.signer?.username) || null,
    merge: parents.length > 1,
  }));
}

/** Gitea does not resolve co-authors, so they are matched against the reviewers. */
export function withCoAuthors(commits: readonly Commit[], pull: Pull, reviewers: readonly Addressee[]): Commit[] {
  const isOfHead =
    commits.length > 0 ? commits.some(({ sha }) => sha === pull.head.sha) : pull.merge_base === pull.head.sha;
  if (!isOfHead) throw unusableAnswer('Gitea still lists the commits of another head');
  return commits.map((commit) => ({
    ...commit,
    writers: [...new Set([...commit.writers, ...coAuthorsAmong(reviewers, commit.message)])],
  }));
}
