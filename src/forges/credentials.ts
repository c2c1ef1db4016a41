import { HeadlockError } from '../core/errors.ts';
import { type Environment, forgeAt, HOSTING, isGitHubCloud, ownHost, type Site } from './site.ts';

export interface Credential {
  readonly token: string;
  /** Where the user set it, for messages. */
  readonly source: string;
}

const OWN_HOST_VARIABLES = {
  github: ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  gitlab: ['GITLAB_TOKEN'],
  gitea: ['GITEA_TOKEN'],
} as const;

/** The read token for the site. A token goes only to the host that it is for, never to one that a URL merely names. */
export async function readCredential({ forge, baseUrl }: Site, env: Environment): Promise<Credential> {
  const { host } = new URL(baseUrl);
  const { hostVariable, publicHost, title } = HOSTING[forge];
  if (forge === 'github' && isGitHubCloud(host))
    return credentialIn(gitHubVariables(host, env), env) ?? loginOfGh(host, env);

  const variables = OWN_HOST_VARIABLES[forge];
  const intended = ownHost(forge, env)?.host ?? publicHost;
  if (intended !== host) {
    const why = env[hostVariable] ? `${hostVariable} names ${intended}` : `${hostVariable} is not set`;
    const actual = forgeAt(host, env) ?? forge;
    throw new HeadlockError(
      `There is no token for ${host}: ${why}.`,
      actual === forge
        ? `If ${host} is your ${title}, set ${hostVariable}=${host} and ${variables[0]}.`
        : `${host} is ${HOSTING[actual].title}, where a change's URL ends in /${HOSTING[actual].changePath}/N.`,
    );
  }
  const credential = credentialIn(variables, env);
  if (!credential)
    throw new HeadlockError(
      `There is no token for ${host}.`,
      `Set ${variables[0]} to a token that can read the repository.`,
    );
  return credential;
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

/** The variables that may hold the token for a GitHub host, in order. Its own hosts have those that `gh` reads. */
export function gitHubVariables(host: string, env: Environment): string[] {
  const isNamed = host !== HOSTING.github.publicHost && ownHost('github', env)?.host === host;
  // In Actions, GITHUB_TOKEN is for the host that runs the job.
  const isJobsHost = !env.GITHUB_SERVER_URL || env.GITHUB_SERVER_URL === `https://${host}`;
  const cloud = isJobsHost ? ['GH_TOKEN', 'GITHUB_TOKEN'] : ['GH_TOKEN'];
  return [...(isNamed ? OWN_HOST_VARIABLES.github : []), ...(isGitHubCloud(host) ? cloud : [])];
}

async function loginOfGh(host: string, env: Environment): Promise<Credential> {
  const { outputOf } = await import('../system/process.ts');
  const withoutTokens = { ...env, GITHUB_TOKEN: '', GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: '' };
  const token = (await outputOf('gh', ['auth', 'token', '--hostname', host], { env: withoutTokens }))?.trim();
  if (!token)
    throw new HeadlockError(
      `There is no token for ${host}.`,
      `Set GH_TOKEN to a token that can read the repository, or run: gh auth login --hostname ${host}`,
    );
  return { token, source: 'gh auth token' };
}
