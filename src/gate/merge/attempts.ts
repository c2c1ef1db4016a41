// Finding the writer's past attempts in a repository, whatever it was called then.
import type { Change } from '../../core/evidence/evidence.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { Reader } from '../../forges/forge.ts';
import { onStatus } from '../../forges/http/error.ts';
import { isRepoKey, repoKey } from '../../forges/repo-key.ts';
import { repoUrl, type Site } from '../../forges/site.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import { nameKind, Repositories } from '../ledger/repositories.ts';
import { INTENT, type Intent, isOfSite, ledgerRepo, OUTCOME, type OutcomeBody } from './records.ts';

/** An intent follows its pull request's opening, but release 0.1 dated it by its own clock. */
const CLOCK_ROOM_MS = 86_400_000;

export interface Attempt {
  readonly intent: Intent;
  /** Null while it is open. */
  readonly outcome: OutcomeBody | null;
}

function siteOf({ forge, url, repo }: Change): Site {
  return { forge, baseUrl: url.slice(0, url.toLowerCase().lastIndexOf(`/${repo.toLowerCase()}/`)), repo };
}

/** The `repo` of the writer's entries on a pull request. */
export function writerRepo(change: Change): string {
  return change.repoId ? repoKey(siteOf(change), change.repoId) : ledgerRepo(change);
}

/** Gives `writerRepo`, and notes a name that is new, so that people can ask for the entries by it. */
export async function filingRepo(ledger: Entries, change: Change): Promise<string> {
  const repo = writerRepo(change);
  const url = repoUrl(siteOf(change)).toLowerCase();
  const key = `${repo} ${url}`;
  if (isRepoKey(repo) && !(await Repositories.read(ledger, { repo })).urlsOf(repo).includes(url))
    await ledger.append(nameKind, { repo, key, body: { url } });
  return repo;
}

/** The names under which release 0.1's writer may have filed entries. */
async function releasedNames(ledger: Entries): Promise<string[]> {
  return (await ledger.repositories()).filter((repo) => !repo.includes(':'));
}

export async function readOutcome(ledger: Entries, { seq }: Intent, upTo?: number): Promise<OutcomeBody | null> {
  return (await ledger.last(OUTCOME, { key: String(seq), upTo }))?.body ?? null;
}

/** The pull request's last attempt, or that which was its last when the ledger ended at `upTo`. */
export async function lastAttempt(ledger: Entries, change: Change, upTo?: number): Promise<Attempt | null> {
  const filter = { number: change.number, newestFirst: true, upTo };
  let [intent] = await ledger.list(INTENT, { ...filter, repo: repoKeysOf(change), limit: 1 });
  const since = instantOf(Math.max(Date.parse(change.openedAt) - CLOCK_ROOM_MS, 0));
  for await (const released of ledger.entries(INTENT, { ...filter, repo: await releasedNames(ledger), since })) {
    if (intent && intent.seq > released.seq) break;
    if (isAbout(released, change)) intent = released;
  }
  return intent ? { intent, outcome: await readOutcome(ledger, intent, upTo) } : null;
}

function repoKeysOf(change: Change): string[] {
  return [writerRepo(change)].filter(isRepoKey);
}

/** An intent with no key is known by the moment at which its pull request was opened, and its name or its head. */
function isAbout({ repo, body }: Intent, change: Change): boolean {
  return (
    isOfSite(body, siteOf(change)) &&
    Date.parse(body.authorisation.saved.evidence.change.openedAt) === Date.parse(change.openedAt) &&
    (repo === ledgerRepo(change) || body.head === change.head)
  );
}

/**
 * Every `repo` whose intents since a time count toward this repository's caps. A name of release 0.1 counts unless
 * the forge shows that its pull request is not in this repository. The present name always counts.
 */
export async function cappedRepos(ledger: Entries, reader: Reader, change: Change, since: Instant): Promise<string[]> {
  const repos = [writerRepo(change), ledgerRepo(change)];
  const latest = new Map<string, Change>();
  const others = (await releasedNames(ledger)).filter((name) => !repos.includes(name));
  for await (const { repo, body } of ledger.entries(INTENT, { repo: others, since }))
    if (isOfSite(body, reader.site)) latest.set(repo, body.authorisation.saved.evidence.change);
  for (const [name, { number, openedAt }] of latest) {
    const here = await observe(() => reader.readChange(number).catch(onStatus([404], null)));
    if (!here.observed || Date.parse(here.value?.change.openedAt ?? '') === Date.parse(openedAt)) repos.push(name);
  }
  return repos;
}

/**
 * The pull requests with an intent that no outcome has ended. Without an id, the repository is the last that the
 * ledger saw under this name.
 */
export async function unsettledChanges(ledger: Entries, site: Site, id?: string): Promise<number[]> {
  const keys = id ? [repoKey(site, id)] : (await Repositories.read(ledger)).holdersOf(repoUrl(site));
  const repo = [...keys, ledgerRepo(site)];
  // Counting first spares a read of every past merge.
  const ended = await ledger.count(OUTCOME, { repo });
  let left = (await ledger.count(INTENT, { repo })) - ended;
  const numbers: number[] = [];
  if (left === 0) return numbers;
  for await (const intent of ledger.entries(INTENT, { repo, newestFirst: true })) {
    if (await readOutcome(ledger, intent)) continue;
    if (isOfSite(intent.body, site) && intent.number !== null) numbers.push(intent.number);
    if (--left === 0) break;
  }
  return numbers;
}
