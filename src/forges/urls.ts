// Which forge and repository a URL names.
import { HeadlockError } from '../core/errors.ts';
import { oneOf } from '../core/text/phrases.ts';
import { changeUrlOn, isLoopback, ownHost, parseWithScheme } from './hosts.ts';
import type { Forge } from './provider.ts';
import type { Environment, Site } from './site.ts';
import { FORGES, forgeOf } from './table.ts';

export interface ChangeAddress {
  readonly site: Site;
  readonly number: number;
}

/** A subgroup can be named "pull", so the URLs of forges that have subgroups are tried first. */
const SUBGROUPS_FIRST = FORGES.toSorted((a, b) => Number(b.hosting.hasSubgroups) - Number(a.hosting.hasSubgroups));
const REPO = /^[\w.-]+(\/[\w.-]+)+$/;

export function changeUrl(site: Site, number: number): string {
  return changeUrlOn(forgeOf(site).hosting, site, number);
}

/** The URL's shape picks the forge. */
export function parseChangeUrl(text: string, env: Environment): ChangeAddress {
  const url = parseWebUrl(text);
  for (const forge of SUBGROUPS_FIRST) {
    const [, path, number] =
      new RegExp(`^(/[^/]+/.+?)/${forge.hosting.changePath}/([1-9]\\d{0,8})(/.*|\\.diff|\\.patch)?$`).exec(
        url.pathname,
      ) ?? [];
    if (path) return { site: siteOf(forge, url, path, env), number: Number(number) };
  }
  if (!looksLikeUrl(text))
    throw new HeadlockError(
      "That is not a pull request's URL or number.",
      'Copy its URL from the browser. Inside a clone, give its number, or nothing for the current branch.',
    );
  const endings = FORGES.map(({ hosting, capabilities }) => `/${hosting.changePath}/N (${capabilities.title})`);
  throw new HeadlockError(
    `${url.origin}${url.pathname} is not the URL of a pull or merge request.`,
    `The URL should end in ${oneOf(endings)}.`,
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
      `Set ${oneOf(FORGES.map(({ hosting }) => hosting.hostVariable))} to ${url.host}, with its token.`,
    );
  }
  return siteOf(forge, url, url.pathname.replace(/(\.git)?\/?$/, ''), env);
}

export function forgeAt(host: string, env: Environment): Forge | undefined {
  return (
    FORGES.find(({ cloud }) => cloud?.hasHost(host)) ??
    SUBGROUPS_FIRST.find(({ hosting }) => hosting.publicHost === host || ownHost(hosting, env)?.host === host)
  );
}

/** Unlike a branch, a file or owner/name, it has a scheme or starts with a host. */
function looksLikeUrl(text: string): boolean {
  return /:\/\/|^\s*\w[^/]*[.:][^/]+\//.test(text);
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
    SUBGROUPS_FIRST.map(({ hosting }) => ownHost(hosting, env)).find((own) => own?.hostname === hostname)?.href ??
    `https://${hostname}/`;
  return parseRepoUrl(`${root.replace(/\/$/, '')}/${path}`, env);
}

export function parseWebUrl(text: string): URL {
  const url = parseWithScheme(text.trim());
  // The text is not echoed, as a URL can hold a password.
  if (!url || !/^https?:$/.test(url.protocol))
    throw new HeadlockError(
      'That is not a web URL.',
      'Copy it from the browser, such as https://github.com/OWNER/REPO/pull/1.',
    );
  if (url.protocol === 'http:' && !isLoopback(url)) {
    throw new HeadlockError(
      `Plain http would show the token to the network on its way to ${url.host}.`,
      'Use https. Plain http is for loopback only.',
    );
  }
  const bare = url.hostname.replace(/^www\./, '');
  if (FORGES.some(({ hosting }) => hosting.publicHost === bare)) url.hostname = bare;
  return url;
}

function siteOf({ name, hosting }: Forge, url: URL, path: string, env: Environment): Site {
  const own = ownHost(hosting, env);
  const prefix = own?.host === url.host ? own.pathname.replace(/\/$/, '') : '';
  const root = path.startsWith(`${prefix}/`) ? prefix : '';
  const repo = path.slice(root.length + 1);
  if (!REPO.test(repo) || (!hosting.hasSubgroups && repo.split('/').length > 2)) {
    throw new HeadlockError(
      `${url.origin}${path} is not a repository.`,
      `The path should be OWNER/REPO. If the forge runs under a path, add that to ${hosting.hostVariable}.`,
    );
  }
  return { forge: name, baseUrl: url.origin + root, repo };
}
