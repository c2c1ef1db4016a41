import * as z from 'zod';
import type { Commit } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { coAuthorsAmong, expectCount } from '../collecting.ts';
import type { Details } from './details.ts';
import type { StoredDiff } from './diffs.ts';

const Login = z.object({ username: z.string() });
const text = z
  .string()
  .nullable()
  .transform((value) => value ?? '');

const CommitNode = z.object({
  sha: Sha,
  message: text,
  authorEmail: text,
  committerEmail: text,
  author: Login.nullable(),
  signature: z.object({ verificationStatus: z.string().nullable(), user: Login.nullish() }).nullable(),
});

/** The private address that GitLab gives every account. */
const NOREPLY = /^\d+-([\w.-]+)@users\.noreply\./;

/** GitLab links only a commit's author to an account, and names the committers of the merge request as a whole. */
export async function fetchCommits(details: Details, stored: StoredDiff): Promise<Commit[]> {
  const [nodes, committers, approvers] = await Promise.all([
    details.list('commits', 'commits', CommitNode),
    details.list('committers', 'committers', Login),
    details.list('approvedBy', 'approvers', Login.extend({ publicEmail: text })),
  ]);
  expectCount('commits', nodes.length, details.commitCount ?? stored.commits.length);

  const people = [
    ...approvers.map(({ username, publicEmail }) => ({ login: username, email: publicEmail })),
    ...nodes.flatMap(({ author, authorEmail }) => (author ? { login: author.username, email: authorEmail } : [])),
  ];
  const known = new Map(people.flatMap(({ login, email }) => (email ? [[email.toLowerCase(), login] as const] : [])));
  const loginOf = (email: string): string | undefined => known.get(email.toLowerCase()) ?? NOREPLY.exec(email)?.[1];
  const distinct = [...new Map(people.map((person) => [`${person.login} ${person.email}`, person])).values()];
  const merges = new Set(stored.commits.filter(({ parent_ids }) => parent_ids.length > 1).map(({ id }) => id));

  return nodes.toReversed().map(({ sha, message, author, authorEmail, committerEmail, signature }) => {
    const writers = [
      author?.username ?? [],
      loginOf(committerEmail) ?? committers.map(({ username }) => username),
      coAuthorsAmong(distinct, message.replace(/<\d+-([\w.-]+)@users\.noreply\./g, '<$1@noreply.')),
    ];
    return {
      sha,
      message,
      author: author?.username ?? null,
      authorEmail,
      writers: [...new Set(writers.flat())],
      signedBy: (signature?.verificationStatus === 'VERIFIED' && signature.user?.username) || null,
      merge: merges.has(sha),
    };
  });
}
