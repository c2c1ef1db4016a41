// A GitHub App, and the short-lived tokens that it mints for one repository at a time.
import { createPrivateKey } from 'node:crypto';
import signAsApp from 'universal-github-app-jwt';
import * as z from 'zod';
import { HeadlockError } from '../../core/errors.ts';
import { decodeText } from '../../core/text/encoding.ts';
import { Instant } from '../../core/time.ts';
import { readUserBytes } from '../../system/files.ts';
import type { Credential } from '../forge.ts';
import { homeUrl } from '../hosts.ts';
import { parseJson } from '../http/client.ts';
import { clocksAt, describeSkew, SET_THE_CLOCK } from '../http/clock.ts';
import { ForgeError, onStatus } from '../http/error.ts';
import type { App, TokenPurpose } from '../provider.ts';
import type { Environment, Site } from '../site.ts';
import { type GitHubApi, openApi } from './api.ts';
import { HOSTING, NAME } from './facts.ts';
import { fetchInstalledRepositories } from './installations.ts';

type Permissions = Readonly<Record<string, 'read' | 'write'>>;
type Scope = 'repository' | 'installation';

const READ: Permissions = { contents: 'read', pull_requests: 'read', checks: 'read', statuses: 'read' };
const WRITE: Permissions = { contents: 'write', pull_requests: 'write' };
/** Some rules need these. */
const USEFUL_TO_READ: Permissions = { actions: 'read', members: 'read', administration: 'read', merge_queues: 'read' };

/** A token also asks for those of `useful` that the installation has. GitHub mints none that asks for more. */
const PERMISSIONS: Readonly<Record<TokenPurpose, { needed: Permissions; useful: Permissions }>> = {
  read: { needed: READ, useful: USEFUL_TO_READ },
  publish: { needed: { ...READ, statuses: 'write' }, useful: USEFUL_TO_READ },
  write: { needed: WRITE, useful: {} },
  'write-workflows': { needed: WRITE, useful: { workflows: 'write' } },
};

/** An App's signature is dated this far back, so GitHub refuses it from a clock that is further off. */
const SIGNATURE_SLACK_MS = 30_000;
const RENEW_BEFORE_MS = 10 * 60_000;

const Installation = z.object({ id: z.int(), permissions: z.record(z.string(), z.string()) });
const Minted = z.object({ token: z.string().min(1), expires_at: Instant });

/** The App of HEADLOCK_APP_ID and HEADLOCK_APP_KEY, which lives on GH_HOST or else on github.com. */
export async function openApp(env: Environment, prefix = 'HEADLOCK_APP'): Promise<App> {
  const source = `${prefix}_KEY`;
  const [appId, keySetting] = [env[`${prefix}_ID`]?.trim(), env[source]?.trim()];
  if (!appId || !keySetting)
    throw new HeadlockError(`${appId ? source : `${prefix}_ID`} is not set.`, "Set both the App's id and its key.");
  const privateKey = await readAppKey(keySetting, source);
  const sign = (): Promise<{ token: string }> => signAsApp({ id: appId, privateKey });
  const home = { forge: NAME, baseUrl: homeUrl(HOSTING, env), repo: '' };
  const homeHost = new URL(home.baseUrl).host;
  const kept = new Map<string, { credential: Credential; renewAt: number }>();

  /** The API as the App itself, for the calls under `/app`. It lasts nine minutes. */
  async function api(site: Site): Promise<GitHubApi> {
    const { host } = new URL(site.baseUrl);
    if (host !== homeHost)
      throw new HeadlockError(
        `The App is on ${homeHost}, so it does not sign in to ${host}.`,
        'Check the URL and GH_HOST.',
      );
    return openApi({ site, env, credential: { token: (await sign()).token, source } });
  }

  /** A token is kept until ten minutes before it ends. */
  async function tokenFor(site: Site, purpose: TokenPurpose, scope: Scope = 'repository'): Promise<Credential> {
    const key = `${purpose} ${scope} ${site.baseUrl}/${site.repo}`.toLowerCase();
    for (const [name, { renewAt }] of kept) if (renewAt <= Date.now()) kept.delete(name);
    const live = kept.get(key);
    if (live) return live.credential;
    const { token, expires_at, installation } = await mint(await api(site), site, purpose, scope).catch(
      blamingClock(site),
    );
    const credential = { token, source: "the App's installation", holder: `installation ${installation}` };
    kept.set(key, { credential, renewAt: Date.parse(expires_at) - RENEW_BEFORE_MS });
    return credential;
  }

  return {
    home,
    tokenFor,
    installationToken: (site) => tokenFor(site, 'read', 'installation'),
    fetchRepositories: () => fetchInstalledRepositories(api, home, env),
  };
}

async function mint(
  api: GitHubApi,
  { repo }: Site,
  purpose: TokenPurpose,
  scope: Scope,
): Promise<z.infer<typeof Minted> & { installation: number }> {
  const installation = await api.http.get(`${api.repoPath}/installation`, Installation).catch(onStatus([404], null));
  if (!installation) throw new ForgeError(`The App is not installed on ${repo}.`, 'Install it there.', { status: 404 });
  const { id, permissions: granted } = installation;
  const { needed, useful } = PERMISSIONS[purpose];
  const isGranted = ([name, level]: [string, string]): boolean => [level, 'write'].includes(granted[name] ?? '');
  const lacking = Object.entries(needed).filter((permission) => !isGranted(permission));
  if (lacking.length > 0) {
    throw new HeadlockError(
      `The App lacks permissions on ${repo}: ${lacking.map(([name, level]) => `${name} (${level})`).join(', ')}.`,
      "Add them in the App's settings, and accept them on the installation.",
    );
  }
  const permissions = { ...needed, ...Object.fromEntries(Object.entries(useful).filter(isGranted)) };
  const repositories = scope === 'repository' ? [api.repository.name] : undefined;
  const request = { method: 'POST', body: { repositories, permissions } };
  // Minting twice does no harm, so it is retried as a read is.
  const path = `${api.restPath}/app/installations/${id}/access_tokens`;
  return api.http.read(path, request, (answer) => ({ ...parseJson(answer, Minted), installation: id }));
}

function blamingClock({ baseUrl }: Site): (error: unknown) => never {
  return (error) => {
    const isSkewed = Math.abs(clocksAt(baseUrl).leadMs) >= SIGNATURE_SLACK_MS;
    if (!(error instanceof ForgeError) || error.status !== 401 || !isSkewed) throw error;
    throw new ForgeError(`${error.message} ${describeSkew(baseUrl)}`, SET_THE_CLOCK, { status: 401 });
  };
}

/** PEM text or a path. No message quotes the setting. */
async function readAppKey(setting: string, source: string): Promise<string> {
  const isPem = setting.includes('-----');
  const pem = isPem
    ? setting.replaceAll('\\n', '\n')
    : decodeText(await readUserBytes(setting, 1).catch(() => Buffer.of()), `The file that ${source} names`);
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === 'rsa') return key.export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    // Reported below, with the key of another type.
  }
  throw new HeadlockError(
    `${source} is not an RSA private key, as PEM text or the path of a file.`,
    "Use the whole .pem file from the App's settings.",
  );
}
