// What the collectors of every forge share.
import { HeadlockError } from '../core/errors.ts';
import { latestVerdicts, whyStale } from '../core/evidence/currency.ts';
import type { Account, Change, ChangedFile, History, Review, SpecialFile, Team } from '../core/evidence/evidence.ts';
import { observed, type Part, unobservedAs } from '../core/evidence/part.ts';
import { isTeam } from '../core/evidence/people.ts';
import type { Needs } from '../core/policy/needs.ts';
import { ownersNamedIn } from '../core/rules/approvals/codeowners.ts';
import type { Connection } from './forge.ts';
import { changeUrlOn, type Hosting } from './hosts.ts';
import { ForgeError, unusableAnswer } from './http/error.ts';

/** An account that was deleted. No login can be spelled like this one. */
export const DELETED_ACCOUNT: Account = { login: '(deleted)', id: null, bot: false };

/** The value, or why it could not be read. A fault in Headlock itself is not missing evidence, and is thrown. */
export async function observe<T>(read: () => Promise<T>): Promise<Part<T>> {
  try {
    return observed(await read());
  } catch (error) {
    if (!(error instanceof HeadlockError)) throw error;
    const reason = error.message.replace(/^(?:The|No|There)\b/, (word) => word.toLowerCase()).replace(/\.$/, '');
    const retryAt = error instanceof ForgeError ? error.retryAt : undefined;
    return { ...unobservedAs(error.kind, reason, error.next), ...(retryAt && { retryAt }) };
  }
}

/** For a collector that depends on another part: if that one is unobserved, so is this. */
export function valueOf<T>(part: Part<T>): T {
  if (part.observed) return part.value;
  throw new ForgeError(part.reason, part.next ?? 'Try again.', { kind: part.kind, retryAt: part.retryAt });
}

export function noSuchChange(hosting: Hosting, { site, credential }: Connection, number: number): ForgeError {
  const message = `${changeUrlOn(hosting, site, number)} does not exist, or the token in ${credential.source} cannot see it.`;
  return new ForgeError(message, "Check the URL and the token's access to the repository.", { status: 404 });
}

/** Reads at the first call, and gives every caller the same answer. */
export function once<T>(read: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= read());
}

/** Like `once`, but starts now, concurrently with other reads. A failure surfaces only where the answer is wanted. */
export function early<T>(read: () => Promise<T>): () => Promise<T> {
  const result = read();
  result.catch(() => {});
  return () => result;
}

export function expectCount(what: string, listed: number, total: number): void {
  if (listed !== total) throw unusableAnswer(`The forge listed ${listed} of ${total} ${what}`);
}

/** Keeps a post's body only if the policy reads it: other bodies would bloat every receipt. */
export function bodyToKeep(author: Account, body: string, needs: Needs): string {
  const isMarked = needs.postMarkers.some((marker) => body.includes(marker));
  return author.bot || isMarked || needs.reviewers.has(author.login.toLowerCase()) ? body : '';
}

export interface Addressee {
  readonly login: string;
  readonly email: string;
}

const CO_AUTHOR = /^co-authored-by:(.{0,200}?)<([^<>\s]{1,254})>/gim;

/** The logins that a commit's trailers name. A forge may hide an address, so the name counts as well. */
export function coAuthorsAmong(people: readonly Addressee[], message: string): string[] {
  return [...message.toLowerCase().matchAll(CO_AUTHOR)].flatMap(([, name = '', address = '']) =>
    people.flatMap(({ login, email }) => {
      const handle = login.toLowerCase();
      const isNamed =
        name.trim() === handle || address === email.toLowerCase() || address.startsWith(`${handle}@noreply.`);
      return isNamed ? login : [];
    }),
  );
}

/** Git's mode of each path, as an octal number. */
export type Modes = ReadonlyMap<string, number>;

const SPECIAL_MODES = new Map<number | undefined, SpecialFile['kind']>([
  [0o120000, 'symlink'],
  [0o160000, 'submodule'],
]);

export function specialFilesOf(files: readonly ChangedFile[], base: Modes, head: Modes): SpecialFile[] {
  return files.flatMap(({ path, previousPath, status }): SpecialFile | [] => {
    const [before, after] = [base.get(previousPath ?? path), head.get(path)];
    if (after === undefined && status !== 'deleted') throw unusableAnswer(`The head's tree does not list ${path}`);
    const kind = SPECIAL_MODES.get(after) ?? SPECIAL_MODES.get(before);
    if (kind) return { path, kind };
    return before !== undefined && after !== undefined && before !== after ? { path, kind: 'mode-change' } : [];
  });
}

/** The text of the first of the paths that exists. */
export async function firstFile(
  paths: readonly string[],
  read: (path: string) => Promise<string | null>,
): Promise<string | null> {
  return (await Promise.all(paths.map(read))).find((text) => text !== null) ?? null;
}

/** The teams that the policy and, where it is read, CODEOWNERS name. One unreadable team does not affect the others. */
export async function fetchTeams(
  needs: Needs,
  codeowners: () => Promise<string | null>,
  members: (team: string) => Promise<string[]>,
): Promise<Team[]> {
  const owners = needs.parts.has('codeowners') ? ownersNamedIn((await codeowners()) ?? '').filter(isTeam) : [];
  const names = [...new Set([...needs.teams, ...owners])];
  return Promise.all(names.map(async (name) => ({ name, members: await observe(() => members(name)) })));
}

/** The approvals that only an identical patch could keep. */
export function staleApprovals(reviews: readonly Review[], change: Change, history: History): Review[] {
  return latestVerdicts(reviews).filter(
    ({ state, commit, at, canWrite }) =>
      state === 'approved' && canWrite !== false && whyStale(commit, at, change, history) !== null,
  );
}
