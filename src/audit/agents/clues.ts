// The ledger's claims about who merged, indexed so that each merge finds its own at once.
import { isRepoKey } from '../../forges/repo-key.ts';
import { namesOfRepo, type Repositories } from '../../gate/ledger/repositories.ts';
import type { Entry } from '../../store/ledger/entry.ts';
import { type Claim, TIME_WINDOW_MS } from './attribution.ts';

export interface ClaimEntry extends Pick<Entry<string, Claim>, 'seq' | 'repo' | 'number' | 'at' | 'body'> {
  /** The repositories that had the record's name at its time. */
  readonly holders: readonly string[];
}

/** Lists of values by key. */
export class Groups<Value> extends Map<string, Value[]> {
  add(key: string, value: Value): void {
    const group = this.get(key);
    if (group) group.push(value);
    else this.set(key, [value]);
  }
}

export class ClaimIndex {
  readonly #repositories: Repositories;
  readonly #groups = new Groups<ClaimEntry>();
  readonly #byMerge = new Groups<ClaimEntry>();
  readonly #met = new Set<ClaimEntry>();

  constructor(repositories: Repositories) {
    this.#repositories = repositories;
  }

  add({ seq, repo, number, at, body }: Omit<ClaimEntry, 'holders'>): void {
    const holders = this.#repositories.holdersOf(repo, Date.parse(at));
    const entry = { seq, repo, number, at, body, holders };
    const subject = number === null ? (body.commit ? shortCommit(body.commit) : `@${periodOf(at)}`) : `#${number}`;
    for (const home of [...holders, repo.toLowerCase()]) this.#groups.add(`${home} ${subject}`, entry);
    if (number !== null || body.commit) this.#byMerge.add(`${holders[0] ?? repo.toLowerCase()} ${subject}`, entry);
  }

  /** The claims that name the pull request's number, or only its merge commit. */
  naming(homes: readonly string[], number: number, commit: string | null): Claim[] {
    const byCommit = commit ? this.#find(homes, shortCommit(commit)) : [];
    const found = [
      ...this.#find(homes, `#${number}`),
      ...byCommit.filter(({ body }) => commit?.startsWith(body.commit ?? '')),
    ];
    for (const entry of found) this.#met.add(entry);
    return found.map(({ body }) => body);
  }

  /** The claims within the time window that name no pull request. */
  near(homes: readonly string[], at: string): ClaimEntry[] {
    return [-1, 0, 1]
      .flatMap((step) => this.#find(homes, `@${periodOf(at) + step}`))
      .filter((entry) => Math.abs(Date.parse(entry.at) - Date.parse(at)) <= TIME_WINDOW_MS);
  }

  /** The claims about merges that were never looked up, grouped by merge. */
  unmet(): ClaimEntry[][] {
    return [...this.#byMerge.values()].filter((group) => group.every((entry) => !this.#met.has(entry)));
  }

  #find(homes: readonly string[], subject: string): ClaimEntry[] {
    const under = (name: string): ClaimEntry[] => this.#groups.get(`${name} ${subject}`) ?? [];
    const found = homes.flatMap((home) =>
      isRepoKey(home)
        ? under(home)
        : namesOfRepo(home)
            .flatMap(under)
            .filter(({ holders }) => !holders.some((key) => this.#repositories.hasRefused(key, home))),
    );
    return found.length > 1 ? [...new Set(found)] : found;
  }
}

/** The prefix of a commit id that every record has. */
export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

export function periodOf(at: string): number {
  return Math.floor(Date.parse(at) / TIME_WINDOW_MS);
}
