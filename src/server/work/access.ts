// The server's credentials: which host of each forge it serves, and as whom.
import { HeadlockError } from '../../core/errors.ts';
import type { ForgeName } from '../../core/evidence/evidence.ts';
import { observe } from '../../forges/collecting.ts';
import { hasReadToken, openAppIn, readCredential } from '../../forges/credentials.ts';
import type { Credential, Reader } from '../../forges/forge.ts';
import { homeUrl, ownHost } from '../../forges/hosts.ts';
import { onStatus } from '../../forges/http/error.ts';
import { connect, fetchRepoInfo } from '../../forges/index.ts';
import type { App } from '../../forges/provider.ts';
import type { RepoInfo } from '../../forges/repo-info.ts';
import { type Environment, repoUrl, type Site } from '../../forges/site.ts';
import { FORGES } from '../../forges/table.ts';
import type { WritePurpose, Writer } from '../../forges/writer.ts';
import { connectWriter, credentialSource } from '../../forges/writers.ts';
import type { Settings } from '../settings.ts';

/** A kept reader keeps its connections open, which saves each event a handshake. */
const MAX_KEPT = 200;

export interface Access {
  /** The web root of each forge that there is a credential for. */
  readonly hosts: ReadonlyMap<ForgeName, string>;
  /** The App that reads each forge that no token does. */
  readonly apps: ReadonlyMap<ForgeName, App>;
  /** Those of `hosts` that the writer's credential is for. */
  readonly writerHosts: readonly string[];
  /** Names whose rate limit a request about the site counts against. */
  accountOf(site: Site): string;
  /** By id if one is given, and else by name. */
  repoInfo(site: Site, id?: string): Promise<RepoInfo>;
  repoInfoAsWriter(site: Site): Promise<RepoInfo>;
  reader(site: Site): Promise<Reader>;
  /** One that may also read the account's other repositories. */
  accountReader(site: Site): Promise<Reader>;
  writer(site: Site, purpose: WritePurpose): Promise<Writer>;
}

export async function openAccess({ env, gates, writes }: Settings): Promise<Access> {
  const { apps, writerApps } = await openApps(env);
  const hosts = await findHosts(env, apps);
  const reader = keeping((site, credential) => connect(site, env, credential));
  const writer = keeping((site, credential) => connectWriter(site, env, credential));

  /** An App's token is for one repository, and a base policy may be in another of the same owner. */
  async function withBasePolicies(app: App, site: Site): Promise<Reader> {
    const own = await reader(site, await app.tokenFor(site, gates ? 'publish' : 'read'));
    const readFile: Reader['readFile'] = async (repo, path, commit) => {
      const other = { ...site, repo };
      const isSibling = repo !== site.repo && ownerOf(other) === ownerOf(site);
      const token = isSibling ? await app.tokenFor(other, 'read').catch(onStatus([404], null)) : null;
      return (token ? await reader(other, token) : own).readFile(repo, path, commit);
    };
    return { ...own, readFile };
  }

  return {
    hosts,
    apps,
    writerHosts: writes ? await writerHostsAmong(hosts, env, writerApps) : [],
    async repoInfo(site, id) {
      const token = await apps.get(site.forge)?.tokenFor(site, gates ? 'publish' : 'read');
      return fetchRepoInfo({ site, env, credential: token ?? (await readCredential(site, env)) }, id);
    },
    repoInfoAsWriter: async (site) => fetchRepoInfo({ site, env, credential: await credentialSource(site, env)() }),
    // An App has one installation, with a limit of its own, for each owner.
    accountOf: (site) => (apps.has(site.forge) ? `${site.baseUrl}/${ownerOf(site)}` : site.baseUrl),
    reader(site) {
      const app = apps.get(site.forge);
      return app ? withBasePolicies(app, site) : reader(site);
    },
    accountReader: async (site) => reader(site, await apps.get(site.forge)?.installationToken(site)),
    writer: async (site, purpose) => writer(site, await writerApps.get(site.forge)?.tokenFor(site, purpose)),
  };
}

function ownerOf({ repo }: Site): string | undefined {
  return repo.toLowerCase().split('/')[0];
}

/** The writer's App also reads, where neither a reader's App nor a token does. */
async function openApps(env: Environment): Promise<Record<'apps' | 'writerApps', Access['apps']>> {
  const [apps, writerApps] = [new Map<ForgeName, App>(), new Map<ForgeName, App>()];
  for (const forge of FORGES) {
    const writer = await openAppIn(forge, env, 'HEADLOCK_APP');
    const reader = (await openAppIn(forge, env, 'HEADLOCK_READER_APP')) ?? (hasReadToken(forge, env) ? null : writer);
    if (writer) writerApps.set(forge.name, writer);
    if (reader) apps.set(forge.name, reader);
  }
  return { apps, writerApps };
}

async function findHosts(env: Environment, apps: Access['apps']): Promise<Map<ForgeName, string>> {
  const hosts = new Map<ForgeName, string>();
  for (const forge of FORGES) {
    const { name, hosting } = forge;
    // A server never borrows the login of `gh` for github.com, as the commands do.
    if (!ownHost(hosting, env) && !apps.has(name) && !hasReadToken(forge, env)) continue;
    const baseUrl = homeUrl(hosting, env);
    if (!apps.has(name)) await readCredential({ forge: name, baseUrl, repo: '' }, env);
    hosts.set(name, baseUrl);
  }
  if (hosts.size > 0) return hosts;
  throw new HeadlockError(
    'There is no credential for any forge.',
    'Set GH_TOKEN, GITLAB_TOKEN, GITEA_HOST with GITEA_TOKEN, or HEADLOCK_READER_APP_ID with HEADLOCK_READER_APP_KEY.',
  );
}

/** If it is for none of them, all are given, so that each says why it cannot be used. */
async function writerHostsAmong(hosts: Access['hosts'], env: Environment, apps: Access['apps']): Promise<string[]> {
  const usable: string[] = [];
  for (const [forge, baseUrl] of hosts) {
    const isUsable = apps.has(forge) || (await observe(credentialSource({ forge, baseUrl, repo: '' }, env))).observed;
    if (isUsable) usable.push(baseUrl);
  }
  return usable.length > 0 ? usable : [...hosts.values()];
}

type Opener<T> = (site: Site, credential?: Credential) => Promise<T>;

function keeping<T>(open: Opener<T>): Opener<T> {
  const kept = new Map<string, T>();
  return async (site, credential) => {
    const key = `${repoUrl(site)} ${credential?.token}`;
    const opened = kept.get(key) ?? (await open(site, credential));
    if (kept.size >= MAX_KEPT) kept.clear();
    kept.set(key, opened);
    return opened;
  };
}
