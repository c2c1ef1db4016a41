import * as z from 'zod';
import type { Commit } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { expectCount } from '../collecting.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { type GitHubApi, take } from './api.ts';
import { addsNothing } from './patches.ts';
import { Oid, type Pull } from './pull.ts';

const MAX_COMMITS = 250;

const User = z.object({ login: z.string() }).nullable();
const Listed = z.object({
  oid: Sha,
  message: z.string(),
  parents: z.object({ totalCount: z.int(), nodes: z.array(Oid) }),
  author: z.object({ email: z.string().nullish(), user: User }).nullable(),
  committer: z.object({ user: User }).nullable(),
  authors: z.object({ totalCount: z.int(), nodes: z.array(z.object({ user: User })).nullable() }),
  signature: z.object({ isValid: z.boolean(), wasSignedByGitHub: z.boolean(), signer: User }).nullable(),
});
type Listed = z.infer<typeof Listed>;
const CommitNode = z.object({ commit: Listed }).transform(({ commit }) => commit);
const Comparison = z.object({ ahead_by: z.int() });

function tooManyCommits(): ForgeError {
  const message = `The pull request has over ${MAX_COMMITS} commits, which is the most that GitHub lists.`;
  return new ForgeError(message, 'Squash its commits, or split it.', { kind: 'too-large' });
}

export async function fetchCommits(pull: Pull): Promise<Commit[]> {
  if (take(z.int(), pull.field('commits', 'totalCount') ?? 0) > MAX_COMMITS) throw tooManyCommits();
  const listed = await pull.nodes('commits', CommitNode);
  if (listed.length > 0 && !listed.some(({ oid }) => oid === pull.change.head))
    throw listed.length < MAX_COMMITS ? unusableAnswer('The list of commits lacks the head') : tooManyCommits();
  return parentsFirst(listed).map(commitOf);
}

/** GitHub lists commits as they joined the pull request, so those that a retarget uncovers come after the head. */
function parentsFirst(listed: readonly Listed[]): Listed[] {
  const waiting = new Map(listed.map((commit) => [commit.oid, commit]));
  const place = ({ oid }: { oid: Sha }): Listed[] => {
    const commit = waiting.get(oid);
    waiting.delete(oid);
    return commit ? [...commit.parents.nodes.flatMap(place), commit] : [];
  };
  return listed.flatMap(place);
}

function commitOf({ oid, message, parents, author, committer, authors, signature }: Listed): Commit {
  const people = authors.nodes ?? [];
  expectCount(`authors of ${oid}`, people.length, authors.totalCount);
  const authorLogin = author?.user?.login ?? null;
  const signer = signature?.wasSignedByGitHub ? authorLogin : (signature?.signer?.login ?? null);
  return {
    sha: oid,
    message,
    author: authorLogin,
    authorEmail: author?.email ?? '',
    writers: [...new Set([author, committer, ...people].flatMap((person) => person?.user?.login ?? []))],
    signedBy: signature?.isValid ? signer : null,
    merge: parents.totalCount > 1,
  };
}

/** The first two parents of each commit. They came with the list, so this seldom costs a request. */
export async function fetchParents(pull: Pull): Promise<Map<Sha, Sha[]>> {
  const listed = await pull.nodes('commits', CommitNode);
  return new Map(listed.map(({ oid, parents }) => [oid, parents.nodes.map((parent) => parent.oid)]));
}

/** Whether a commit merged the base in, and left the pull request's patch as it was. */
export async function isCleanBaseMerge(pull: Pull, { sha }: Commit): Promise<boolean> {
  const parents = (await pull.nodes('commits', CommitNode)).find(({ oid }) => oid === sha)?.parents;
  const [own, merged] = parents?.nodes ?? [];
  if (!own || !merged || parents?.totalCount !== 2) return false;
  // Once the pull request is merged, the base's tip contains every one of its commits.
  const base = take(
    Sha,
    pull.change.state === 'open' ? pull.field('baseRef', 'target', 'oid') : pull.field('baseRefOid'),
  );
  return (await contains(pull.api, base, merged.oid)) && addsNothing(pull, sha, own.oid, merged.oid);
}

async function contains({ http, repoPath }: GitHubApi, tip: Sha, commit: Sha): Promise<boolean> {
  if (tip === commit) return true;
  return (await http.get(`${repoPath}/compare/${tip}...${commit}?per_page=1`, Comparison)).ahead_by === 0;
}
