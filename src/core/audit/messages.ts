// What commit messages and descriptions say about who wrote a pull request, and what it takes back.
import type { Claims, MergeFinding } from './finding.ts';

const TRAILER = /^([a-z][\w-]{0,60}): +(\S.{0,300})$/gim;
const MAX_TRAILERS = 100;

/** As git and Gitea's revert button write it. */
const REVERTED_COMMIT = /^(?:This reverts commit|revert) ([0-9a-f]{40}(?:[0-9a-f]{24})?)\b/gm;
/** As GitHub's and GitLab's revert buttons write it. */
const REVERTED_CHANGE = /^(?:Reverts ([\w./-]{0,200})#|This reverts merge request !)(\d{1,9})\b/gm;

export function headlineOf(message: string): string {
  return message.split('\n', 1)[0]?.trim() ?? '';
}

/** A squash puts each commit's trailers in the middle of its message, so they count below any subject line. */
export function trailersOf(messages: readonly string[]): MergeFinding['trailers'] {
  const lines = messages.flatMap((message) => [...message.replace(/^.*/, '').matchAll(TRAILER)]);
  const trailers = lines.map(([, key = '', value = '']) => ({ key: key.toLowerCase(), value: value.trim() }));
  return [...new Map(trailers.map((each) => [`${each.key} ${each.value}`, each])).values()].slice(0, MAX_TRAILERS);
}

/** A pull request that takes back one of its `own` commits reverts no merge. */
export function revertClaimsOf(texts: readonly string[], repo: string, own: readonly string[] = []): Claims {
  const all = (pattern: RegExp): RegExpExecArray[] => texts.flatMap((text) => [...text.matchAll(pattern)]);
  const commits = all(REVERTED_COMMIT).flatMap(([, sha]) => (sha && !own.includes(sha) ? sha : []));
  const changes = all(REVERTED_CHANGE).flatMap(([, where, number]) =>
    !where || where.toLowerCase() === repo.toLowerCase() ? Number(number) : [],
  );
  return { commits: [...new Set(commits)], changes: [...new Set(changes)] };
}
