// Which forge a URL names, and which token is for it.
import { HeadlockError } from '../core/errors.ts';
import type { ForgeName } from '../core/evidence/evidence.ts';
import { Duration } from '../core/time.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** One repository on one forge. */
export interface Site {
  readonly forge: ForgeName;
  /** The forge's web root, with no trailing slash. */
  readonly baseUrl: string;
  readonly repo: string;
}

export interface ChangeAddress {
  readonly site: Site;
  readonly number: number;
}

interface Hosting {
  readonly title: string;
  readonly publicHost: string | null;
  readonly hostVariable: string;
  readonly changePath: string;
}

export const HOSTING: Readonly<Record<ForgeName, Hosting>> = {
  github: { title: 'GitHub', publicHost: 'github.com', hostVariable: 'GH_HOST', changePath: 'pull' },
  gitlab: { title: 'GitLab', publicHost: 'gitlab.com', hostVariable: 'GITLAB_HOST', changePath: '-/merge_requests' },
  gitea: { title: 'Gitea', publicHost: null, hostVariable: 'GITEA_HOST', changePath: 'pulls' },
};

const FORGE_NAMES = ['gitlab', 'github', 'gitea'] as const;
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;
const REPO = /^[\w.-]+(\/[\w.-]+)+$/;

export function repoUrl({ baseUrl, repo }: Site): string {
  return `${baseUrl}/${repo}`;
}

export function changeUrl(site: Site, number: number): string {
  return `${repoUrl(site)}/${HOSTING[site.forge].changePath}/${number}`;
}

/** The URL's shape picks the forge. */
export function parseChangeUrl(text: string, env: Environment): ChangeAddress {
  const url = parseWebUrl(text);
  for (const forge of FORGE_NAMES) {
    const [, path, number] =
      new RegExp(`^(/[^/]+/.+?)/${HOSTING[forge].changePath}/([1-9]\\d{0,8})(/.*|\\.diff|\\.patch)?$`).exec(
        url.pathname,
      ) ?? [];
    if (path) return { site: siteOf(forge, url, path, env), number: Number(number) };
  }
  if (!looksLikeUrl(text))
    throw new HeadlockError(
      "That is not a change's URL or number.",
      'Copy its URL from the browser. Inside a clone, give its number, or nothing for the current branch.',
    );
  throw new HeadlockError(
    `${url.origin}${url.pathname} is not the URL of a pull or merge request.`,
    'It should end in /pull/N (GitHub), /-/merge_requests/N (GitLab) or /pulls/N (Gitea).',
  );
}

/** The host picks the forge. */
export function parseRepoUrl(text: string, env: Environment): Site {
  const url = parseWebUrl(text);
  const forge = forgeAt(url.host, env);
  if (!forge) {
    if (!looksLikeUrl(text))
      throw new HeadlockError(
        "That is not a repository's URL.",
        'Give it with its host, such as https://github.com/OWNER/REPO. Inside a clone, leave it out.',
      );
    throw new HeadlockError(
      `Headlock does not know which forge runs at ${url.host}.`,
      `Set GH_HOST, GITLAB_HOST or GITEA_HOST to ${url.host}, with its token.`,
    );
  }
  return siteOf(forge, url, url.pathname.replace(/(\.git)?\/?$/, ''), env);
}

/** github.com, or an enterprise's own part of it, SUB.ghe.com. GitHub runs both, and each has its API at `api.HOST`. */
export function isGitHubCloud(host: string): boolean {
  return /^(github|[a-z\d-]+\.ghe)\.com$/.test(host);
}

export function forgeAt(host: string, env: Environment): ForgeName | undefined {
  if (isGitHubCloud(host)) return 'github';
  return FORGE_NAMES.find((name) => HOSTING[name].publicHost === host || ownHost(name, env)?.host === host);
}

/** Unlike a branch, a file or owner/name, it has a scheme or starts with a host. */
function looksLikeUrl(text: string): boolean {
  return /:\/\/|^\s*\w[^/]*[.:][^/]+\//.test(text);
}

/** With no scheme it is https, or on loopback http. */
function parseWithScheme(text: string): URL | null {
  if (text.includes('://')) return URL.parse(text);
  const url = URL.parse(`https://${text}`);
  if (url && LOOPBACK.test(url.hostname)) url.protocol = 'http:';
  return url;
}

/** A git remote, which may be an SSH address with another port than the forge's. */
export function parseRemote(remote: string, env: Environment): Site {
  if (/^https?:/.test(remote)) return parseRepoUrl(remote, env);
  // Only an address with a scheme can have a port: in git@host:42/shop, 42 is the owner.
  const address = remote.includes('://')
    ? /^[\w+]+:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?\/(.+)$/
    : /^(?:[^@/]+@)?([^:/]+):\/?(.+)$/;
  const [, hostname, path] = address.exec(remote) ?? [];
  if (!hostname) throw new HeadlockError("This clone's remote is not on a forge.", 'Give the full URL instead.');
  const root =
    FORGE_NAMES.map((name) => ownHost(name, env)).find((own) => own?.hostname === hostname)?.href ??
    `https://${hostname}/`;
  return parseRepoUrl(`${root.replace(/\/$/, '')}/${path}`, env);
}

/** The self-hosted forge that the environment names: a host, with or without a port, scheme and path. */
export function ownHost(forge: ForgeName, env: Environment): URL | null {
  const { hostVariable } = HOSTING[forge];
  const value = env[hostVariable]?.trim();
  if (!value) return null;
  const url = parseWithScheme(value);
  if (!url)
    throw new HeadlockError(
      `${hostVariable} is not a host.`,
      'Set it to a name with an optional port, such as git.example.com:8443.',
    );
  return url;
}

export function parseWebUrl(text: string): URL {
  const url = parseWithScheme(text.trim());
  // The text is not echoed, as a URL can hold a password.
  if (!url || !/^https?:$/.test(url.protocol))
    throw new HeadlockError(
      'That is not a web URL.',
      'Copy it from the browser, such as https://github.com/OWNER/REPO/pull/1.',
    );
  if (url.protocol === 'http:' && !LOOPBACK.test(url.hostname)) {
    throw new HeadlockError(
      `Plain http would show the token to the network on its way to ${url.host}.`,
      'Use https. Plain http is for loopback only.',
    );
  }
  url.hostname = url.hostname.replace(/^www\.(?=git(hub|lab)\.com$)/, '');
  return url;
}

function siteOf(forge: ForgeName, url: URL, path: string, env: Environment): Site {
  const own = ownHost(forge, env);
  const prefix = own?.host === url.host ? own.pathname.replace(/\/$/, '') : '';
  const root = path.startsWith(`${prefix}/`) ? prefix : '';
  const repo = path.slice(root.length + 1);
  if (!REPO.test(repo) || (forge !== 'gitlab' && repo.split('/').length > 2)) {
    throw new HeadlockError(
      `${url.origin}${path} is not a repository.`,
      `Its path should be OWNER/REPO. If the forge runs under a path, add that to ${HOSTING[forge].hostVariable}.`,
    );
  }
  return { forge, baseUrl: url.origin + root, repo };
}

export function timeoutOf(env: Environment): number | undefined {
  if (!env.HEADLOCK_REQUEST_TIMEOUT) return undefined;
  const ms = Duration.safeParse(env.HEADLOCK_REQUEST_TIMEOUT).data;
  if (!ms || ms > 3_600_000)
    throw new HeadlockError('HEADLOCK_REQUEST_TIMEOUT is not a duration of up to an hour.', 'Write it like 30s.');
  return ms;
}
