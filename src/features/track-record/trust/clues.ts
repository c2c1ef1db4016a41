// The ledger's claims about who merged, indexed so that each merge finds its own at once.
import { type Claim, TIME_WINDOW_MS } from '../../../core/agents/attribution.ts';
import type { Entry } from '../../../store/ledger/entry.ts';
import { namesOfRepo } from '../record/records.ts';

export type ClaimEntry = Pick<Entry<string, Claim>, 'repo' | 'number' | 'at' | 'body'>;

/** Lists of values by key. */
export class Groups<Value> extends Map<string, Value[]> {
  add(key: string, value: Value): void {
    const group = this.get(key);
    if (group) group.push(value);
    else this.set(key, [value]);
  }
}

export class ClaimIndex {
  readonly #groups = new Groups<ClaimEntry>();
  readonly #met = new Set<ClaimEntry>();

  add(entry: ClaimEntry): void {
    const { repo, number, at, body } = entry;
    const subject = number === null ? (body.commit?.slice(0, 7) ?? `@${periodOf(at)}`) : `#${number}`;
    this.#groups.add(`${repo.toLowerCase()} ${subject}`, entry);
  }

  /** Those that name the change's number, or only its merge commit. */
  naming(repo: string, number: number, commit: string | null): Claim[] {
    const byCommit = commit ? this.#find(repo, commit.slice(0, 7)) : [];
    const found = [
      ...this.#find(repo, `#${number}`),
      ...byCommit.filter(({ body }) => commit?.startsWith(body.commit ?? '')),
    ];
    for (const entry of found) this.#met.add(entry);
    return found.map(({ body }) => body);
  }

  /** Those that name no change, within the time window. */
  near(repo: string, at: string): ClaimEntry[] {
    return [-1, 0, 1]
      .flatMap((step) => this.#find(repo, `@${periodOf(at) + step}`))
      .filter((entry) => Math.abs(Date.parse(entry.at) - Date.parse(at)) <= TIME_WINDOW_MS);
  }

  /** For each change that was never asked for, the claims that name it. */
  unmet(): ClaimEntry[][] {
    const isNamed = ({ number, body }: ClaimEntry): boolean => number !== null || body.commit !== null;
    return [...this.#groups.values()].filter((group) =>
      group.every((entry) => isNamed(entry) && !this.#met.has(entry)),
    );
  }

  #find(repo: string, subject: string): ClaimEntry[] {
    return namesOfRepo(repo).flatMap((name) => this.#groups.get(`${name} ${subject}`) ?? []);
  }
}

function periodOf(at: string): number {
  return Math.floor(Date.parse(at) / TIME_WINDOW_MS);
}
