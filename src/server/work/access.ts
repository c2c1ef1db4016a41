// The server's credentials: which host of each forge it serves, and as whom.
import { HeadlockError } from '../../core/errors.ts';
import type { ForgeName } from '../../core/evidence/evidence.ts';
import { type Credential, credentialIn, gitHubVariables, readCredential } from '../../forges/credentials.ts';
import type { Reader } from '../../forges/forge.ts';
import { type GitHubApp, openApp } from '../../forges/github/app.ts';
import { onStatus } from '../../forges/http/error.ts';
import { connect } from '../../forges/index.ts';
import { type Environment, HOSTING, ownHost, repoUrl, type Site } from '../../forges/site.ts';
import type { WritePurpose, Writer } from '../../forges/writer.ts';
import { connectWriter } from '../../forges/writers.ts';
import type { Settings } from '../settings.ts';

/** A kept reader keeps its connections open, which saves each event a handshake. */
const MAX_KEPT = 200;

export interface Access {
  /** The web root of each forge that there is a credential for. */
  readonly hosts: ReadonlyMap<ForgeName, string>;
  /** The App that reads GitHub, if no token does. */
  readonly app: GitHubApp | null;
  /** Names whose rate limit a request about the site counts against. */
  accountOf(site: Site): string;
  reader(site: Site): Promise<Reader>;
  writer(site: Site, purpose: WritePurpose): Promise<Writer>;
}

export async function openAccess({ env, gates }: Settings): Promise<Access> {
  const writerApp = await appIn(env, 'HEADLOCK_APP');
  const app = (await appIn(env, 'HEADLOCK_READER_APP')) ?? (hasGitHubToken(env) ? null : writerApp);
  const hosts = await hostsOf(env, app !== null);
  const byApp = (site: Site): GitHubApp | null => (site.forge === 'github' ? app : null);
  const reader = keeping((site, credential) => connect(site, env, credential));
  const writer = keeping((site, credential) => connectWriter(site, env, credential));

  /** An App's token is for one repository, and a policy's floor may be in another of the same owner. */
  async function withFloors(site: Site): Promise<Reader> {
    const own = await reader(site, await app?.tokenFor(site, gates ? 'publish' : 'read'));
    const readFile: Reader['readFile'] = async (repo, path, commit) => {
      const other = { ...site, repo };
      const isSibling = repo !== site.repo && ownerOf(other) === ownerOf(site);
      const token = isSibling ? await app?.tokenFor(other, 'read').catch(onStatus([404], null)) : null;
      return (token ? await reader(other, token) : own).readFile(repo, path, commit);
    };
    return { ...own, readFile };
  }

  return {
    hosts,
    app,
    // An App has one installation, with a limit of its own, for each owner.
    accountOf: (site) => (byApp(site) ? `${site.baseUrl}/${ownerOf(site)}` : site.baseUrl),
    reader: async (site) => (byApp(site) ? withFloors(site) : reader(site)),
    writer: async (site, purpose) =>
      writer(site, site.forge === 'github' ? await writerApp?.tokenFor(site, purpose) : undefined),
  };
}

function ownerOf({ repo }: Site): string | undefined {
  return repo.toLowerCase().split('/')[0];
}

function appIn(env: Environment, prefix: string): Promise<GitHubApp> | null {
  return env[`${prefix}_ID`]?.trim() || env[`${prefix}_KEY`]?.trim() ? openApp(env, prefix) : null;
}

/** A server never borrows the login of `gh`, as the commands do. */
function hasGitHubToken(env: Environment): boolean {
  return credentialIn(gitHubVariables(ownHost('github', env)?.host ?? 'github.com', env), env) !== null;
}

async function hostsOf(env: Environment, hasApp: boolean): Promise<Map<ForgeName, string>> {
  const hasCredential = { github: hasApp || hasGitHubToken(env), gitlab: Boolean(env.GITLAB_TOKEN), gitea: false };
  const hosts = new Map<ForgeName, string>();
  for (const forge of Object.keys(HOSTING) as ForgeName[]) {
    const own = ownHost(forge, env)?.href.replace(/\/$/, '');
    if (!own && !hasCredential[forge]) continue;
    const baseUrl = own ?? `https://${HOSTING[forge].publicHost}`;
    if (forge !== 'github' || !hasApp) await readCredential({ forge, baseUrl, repo: '' }, env);
    hosts.set(forge, baseUrl);
  }
  if (hosts.size > 0) return hosts;
  throw new HeadlockError(
    'There is no credential for any forge.',
    'Set GH_TOKEN, GITLAB_TOKEN, GITEA_HOST with GITEA_TOKEN, or HEADLOCK_READER_APP_ID with HEADLOCK_READER_APP_KEY.',
  );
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
