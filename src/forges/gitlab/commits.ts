import * as z from 'zod';
import type { Commit } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { coAuthorEmails, expectCount } from '../collecting.ts';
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
export async function commitsOf(details: Details, stored: StoredDiff): Promise<Commit[]> {
  const [nodes, committers, approvers] = await Promise.all([
    details.list('commits', 'commits', CommitNode),
    details.list('committers', 'committers', Login),
    details.list('approvedBy', 'approvers', Login.extend({ publicEmail: text })),
  ]);
  expectCount('commits', nodes.length, details.commitCount ?? stored.commits.length);

  const known = new Map([
    ...approvers.map(({ publicEmail, username }) => [publicEmail.toLowerCase(), username] as const),
    ...nodes.flatMap(({ author, authorEmail }) => (author ? [[authorEmail.toLowerCase(), author.username] as const] : [])),
  ]);
  known.delete('');
  const loginOf = (email: string): string | undefined => known.get(email.toLowerCase()) ?? NOREPLY.exec(email)?.[1];
  const merges = new Set(stored.commits.filter(({ parent_ids }) => parent_ids.length > 1).map(({ id }) => id));

  return nodes.toReversed().map(({ sha, message, author, authorEmail, committerEmail, signature }) => {
    const writers = [
      author?.username ?? [],
      loginOf(committerEmail) ?? committers.map(({ username }) => username),
      coAuthorEmails(message).flatMap((email) => loginOf(email) ?? []),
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
