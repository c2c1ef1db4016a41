// From the URLs that were typed, and the ledger's own list, to the repositories to audit.
import { HeadlockError } from '../core/errors.ts';
import { readCredential } from '../forges/credentials.ts';
import type { Credential } from '../forges/forge.ts';
import { onStatus } from '../forges/http/error.ts';
import { fetchRepoInfo } from '../forges/index.ts';
import type { RepoInfo } from '../forges/repo-info.ts';
import { isRepoKey, repoIdIn } from '../forges/repo-key.ts';
import { type Environment, repoUrl, type Site } from '../forges/site.ts';
import { parseRepoUrl } from '../forges/urls.ts';
import type { Repositories } from '../gate/ledger/repositories.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import { findingKind, markKind } from './findings.ts';
import { type RateLimitWait, waitingOutRateLimits } from './rate-limit-wait.ts';

export interface Target {
  readonly url: string;
  /** Set where it comes from the ledger. */
  readonly home?: string;
}

export interface Located {
  /** Under its present name. */
  readonly site: Site;
  readonly credential: Credential;
  readonly info: RepoInfo;
  /** The URLs that led to it, in lower case. */
  readonly reachedBy: readonly string[];
}

export interface LocateOptions extends RateLimitWait {
  readonly env: Environment;
  readonly credentialFor?: (site: Site) => Promise<Credential>;
}

/** The home of each repository that the ledger holds an audit of. */
export async function auditedHomes(ledger: Entries, repositories: Repositories): Promise<string[]> {
  const homes = new Set<string>();
  for (const repo of await ledger.repositories())
    if (await ledger.last([markKind, findingKind], { repo })) homes.add(repositories.homeOf(repo));
  return [...homes];
}

/** The home that a target refers to, according to the ledger alone. */
export function homeInLedger({ url, home }: Target, repositories: Repositories, audited: readonly string[]): string {
  const name = url.toLowerCase();
  const [holder] = repositories.holdersOf(name);
  const isReleased = audited.includes(name) && repositories.isMeant(name, name);
  return home ?? (holder && (audited.includes(holder) || !isReleased) ? holder : name);
}

/** A repository that the ledger knows is found by its id, since another may have taken its last known name. */
export async function locate({ url, home }: Target, options: LocateOptions): Promise<Located> {
  const { env, credentialFor } = options;
  const named = parseRepoUrl(url, env);
  const credential = await (credentialFor?.(named) ?? readCredential(named, env));
  const fetchInfo = (id?: string): Promise<RepoInfo> =>
    waitingOutRateLimits(() => fetchRepoInfo({ site: named, env, credential }, id), options);
  const id = home && isRepoKey(home) ? repoIdIn(home) : undefined;
  const byName = await fetchInfo().catch(onStatus([404], null));
  const isIt = byName && (id === undefined || byName.id === id);
  const info = isIt ? byName : id && (await fetchInfo(id).catch(onStatus([404], null)));
  if (!info)
    throw new HeadlockError(
      `${repoUrl(named)} does not exist, or the token in ${credential.source} cannot see it.`,
      "Check the URL and the token's access to the repository.",
    );
  return {
    site: { ...named, repo: info.name },
    credential,
    info,
    reachedBy: isIt ? [repoUrl(named).toLowerCase()] : [],
  };
}
