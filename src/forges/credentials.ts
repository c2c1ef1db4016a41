// Which token is for which host.
import { HeadlockError } from '../core/errors.ts';
import type { Credential } from './forge.ts';
import { ownHost } from './hosts.ts';
import type { App, Forge } from './provider.ts';
import type { Environment, Site } from './site.ts';
import { forgeOf } from './table.ts';
import { forgeAt } from './urls.ts';

/** The read token for the site. A token goes only to the host that it is for, never to one that a URL merely names. */
export async function readCredential(site: Site, env: Environment): Promise<Credential> {
  const { host } = new URL(site.baseUrl);
  const forge = forgeOf(site);
  const credential = credentialIn(tokenVariablesFor(forge, host, env), env);
  if (credential) return credential;
  if (forge.cloud?.hasHost(host)) return forge.cloud.fetchLogin(host, env);
  if (intendedHost(forge, env) !== host) throw otherHost(forge, host, env);
  throw new HeadlockError(
    `There is no token for ${host}.`,
    `Set ${forge.tokenVariables[0]} to a token that can read the repository.`,
  );
}

/** Whether a variable holds a read token for the forge's self-hosted server, or else for its public one. */
export function hasReadToken(forge: Forge, env: Environment): boolean {
  const host = intendedHost(forge, env);
  return host !== null && credentialIn(tokenVariablesFor(forge, host, env), env) !== null;
}

/** The first of the variables that is set. */
export function credentialIn(variables: readonly string[], env: Environment): Credential | null {
  const source = variables.find((variable) => env[variable]?.trim());
  if (!source) return null;
  const token = env[source]?.trim() ?? '';
  if (!/^[!-~]+$/.test(token))
    throw new HeadlockError(
      `${source} holds a space, a line break or another character that no token has.`,
      'Copy the token again.',
    );
  return { token, source };
}

/** The app of PREFIX_ID and PREFIX_KEY. Null if neither is set, or the forge has no apps. */
export async function openAppIn({ loadApp }: Forge, env: Environment, prefix: string): Promise<App | null> {
  const isSet = env[`${prefix}_ID`]?.trim() || env[`${prefix}_KEY`]?.trim();
  return loadApp && isSet ? (await loadApp()).openApp(env, prefix) : null;
}

/** The variables that may hold the token for a host, in order. None for a host that the environment does not name. */
export function tokenVariablesFor(forge: Forge, host: string, env: Environment): readonly string[] {
  if (forge.cloud?.hasHost(host)) return forge.cloud.tokenVariables(host, env);
  return intendedHost(forge, env) === host ? forge.tokenVariables : [];
}

function intendedHost({ hosting }: Forge, env: Environment): string | null {
  return ownHost(hosting, env)?.host ?? hosting.publicHost;
}

function otherHost(forge: Forge, host: string, env: Environment): HeadlockError {
  const { hostVariable } = forge.hosting;
  const why = env[hostVariable] ? `${hostVariable} names ${intendedHost(forge, env)}` : `${hostVariable} is not set`;
  const actual = forgeAt(host, env) ?? forge;
  const { title } = actual.capabilities;
  return new HeadlockError(
    `There is no token for ${host}: ${why}.`,
    actual === forge
      ? `If ${host} is your ${title}, set ${hostVariable}=${host} and ${forge.tokenVariables[0]}.`
      : `${host} is ${title}, where a pull request's URL ends in /${actual.hosting.changePath}/N.`,
  );
}
