// Where a forge runs.
import { HeadlockError } from '../core/errors.ts';
import { type Environment, repoUrl, type Site } from './site.ts';

export interface Hosting {
  readonly publicHost: string | null;
  /** The variable that names a self-hosted server. */
  readonly hostVariable: string;
  /** The variable in which the forge's CI gives a job its server's URL. */
  readonly ciServerVariable: string;
  /** The path segment between a repository's URL and a pull request's number. */
  readonly changePath: string;
  /** Whether a repository's path can be longer than OWNER/REPO. */
  readonly hasSubgroups: boolean;
}

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1\])$/;

export function changeUrlOn({ changePath }: Hosting, site: Site, number: number): string {
  return `${repoUrl(site)}/${changePath}/${number}`;
}

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

/** With no scheme it is https, or on loopback http. */
export function parseWithScheme(text: string): URL | null {
  if (text.includes('://')) return URL.parse(text);
  const url = URL.parse(`https://${text}`);
  if (url && isLoopback(url)) url.protocol = 'http:';
  return url;
}

/** The self-hosted forge that the environment names: a host, with or without a port, scheme and path. */
export function ownHost({ hostVariable }: Hosting, env: Environment): URL | null {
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

/** The web root of the self-hosted forge, or else of the public one. */
export function homeUrl(hosting: Hosting, env: Environment): string {
  return ownHost(hosting, env)?.href.replace(/\/$/, '') ?? `https://${hosting.publicHost}`;
}
