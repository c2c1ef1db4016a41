// Which repository had which name when. Entries are filed under `repoKey`; release 0.1 filed them under a name.
import * as z from 'zod';
import { Instant } from '../../core/time.ts';
import { isRepoKey } from '../../forges/repo-key.ts';
import { defineKind, type EntryOf } from '../../store/ledger/entry.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { Filter } from '../../store/ledger/read.ts';

/** The repository was seen at this URL, which is in lower case. */
export const nameKind = defineKind('repository', z.object({ url: z.string(), createdAt: Instant.optional() }));

/** Whether the forge showed, in this repository, every merge that release 0.1 audited under this URL. */
export const attachmentKind = defineKind(
  'attachment',
  z.object({ url: z.string(), attached: z.boolean(), lastMergedAt: Instant.optional() }),
);

type Sighting = EntryOf<typeof nameKind | typeof attachmentKind>;

/** What people may call the repository at this URL, in lower case. */
export function namesOfRepo(url: string): string[] {
  const segments = url.includes('://') ? url.toLowerCase().split('/').slice(3) : [];
  // A forge may run under a path, which owner/name leaves out.
  return [url.toLowerCase(), ...segments.slice(0, -1).map((_segment, index) => segments.slice(index).join('/'))];
}

/** Either may be a URL or owner/name. */
export function isSameName(one: string, other: string): boolean {
  return namesOfRepo(one).includes(other.toLowerCase()) || namesOfRepo(other).includes(one.toLowerCase());
}

/** A repository's *home* is its key or, for entries that are attached to no key, their name. */
export class Repositories {
  readonly #labels = new Map<string, string>();
  readonly #created = new Map<string, number>();
  /** By URL: the keys that had it, in order, each with the time at which it was seen there. */
  readonly #holders = new Map<string, { key: string; seenAt: number }[]>();
  readonly #urlsByName = new Map<string, Set<string>>();
  readonly #urlsByKey = new Map<string, Set<string>>();
  readonly #attached = new Map<string, string>();
  /** By key and URL: the time of the last merge under that URL that is not this repository's. */
  readonly #refused = new Map<string, number>();

  static async read(ledger: Entries, filter: Pick<Filter, 'repo' | 'upTo'> = {}): Promise<Repositories> {
    const repositories = new Repositories();
    for await (const entry of ledger.entries([nameKind, attachmentKind], filter)) repositories.#add(entry);
    return repositories;
  }

  #add(entry: Sighting): void {
    const { repo: key, at, body } = entry;
    const { url } = body;
    if (entry.kind === 'attachment') {
      if (!entry.body.attached) this.#refused.set(`${key} ${url}`, Date.parse(entry.body.lastMergedAt ?? at));
      else if (!this.#attached.has(url)) this.#attached.set(url, key);
      return;
    }
    this.#labels.set(key, url);
    if (entry.body.createdAt) this.#created.set(key, Date.parse(entry.body.createdAt));
    const holders = this.#holders.get(url) ?? [];
    if (holders.at(-1)?.key !== key) this.#holders.set(url, [...holders, { key, seenAt: Date.parse(at) }]);
    this.#urlsByKey.set(key, new Set([...this.urlsOf(key), url]));
    for (const name of namesOfRepo(url)) this.#urlsByName.set(name, new Set([...this.#urlsNamed(name), url]));
  }

  #urlsNamed(name: string): string[] {
    return [...(this.#urlsByName.get(name.toLowerCase()) ?? [])];
  }

  /** The home of an entry with this `repo`. */
  homeOf(repo: string): string {
    return this.#attached.get(repo) ?? repo;
  }

  /** Every `repo` whose entries have this home. */
  filedUnder(home: string): string[] {
    return [home, ...this.urlsOf(home).filter((url) => this.#attached.get(url) === home)];
  }

  /** The URL at which it was last seen. */
  labelOf(home: string): string {
    return this.#labels.get(home) ?? home;
  }

  /** Every URL at which it was seen. */
  urlsOf(key: string): string[] {
    return [...(this.#urlsByKey.get(key) ?? [])];
  }

  hasCreationTime(key: string): boolean {
    return this.#created.has(key);
  }

  /** Whether an audit found that the entries under this URL are not this repository's. */
  hasRefused(key: string, url: string): boolean {
    return this.#refused.has(`${key} ${url}`);
  }

  /** The repositories that had this name at a time, by default last. owner/name can mean one on each forge. */
  holdersOf(name: string, time = Number.POSITIVE_INFINITY): string[] {
    return this.#urlsNamed(name).flatMap((url) => {
      const holders = this.#holders.get(url) ?? [];
      const holder = holders.findLast(({ key, seenAt }, index) => {
        const created = this.#created.get(key) ?? Number.NEGATIVE_INFINITY;
        const othersAt = holders[index - 1]?.seenAt ?? this.#refused.get(`${key} ${url}`);
        if (othersAt === undefined) return time >= created || this.#attached.get(url) === key;
        // A repository that was created later most likely had the name from the start. Forges count whole seconds.
        return time >= (created > othersAt - 1000 ? created : seenAt);
      });
      return holder?.key ?? [];
    });
  }

  /** Whether someone who types this name today means this home. */
  isMeant(typed: string, home: string): boolean {
    if (isRepoKey(home)) return typed === home || this.holdersOf(typed).includes(home);
    return isSameName(typed, home) && !this.holdersOf(home).some((key) => this.hasRefused(key, home));
  }
}
