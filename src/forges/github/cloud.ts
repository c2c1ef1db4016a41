// The hosts that GitHub runs itself, and their tokens.
import { HeadlockError } from '../../core/errors.ts';
import type { Credential } from '../forge.ts';
import { ownHost } from '../hosts.ts';
import type { Cloud } from '../provider.ts';
import type { Environment } from '../site.ts';
import { HOSTING } from './facts.ts';

export const ENTERPRISE_TOKENS = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'] as const;

export const cloud: Cloud = { hasHost: isGitHubCloud, tokenVariables, fetchLogin };

/** github.com, or an enterprise's own part of it, SUB.ghe.com. Each has its API at `api.HOST`. */
export function isGitHubCloud(host: string): boolean {
  return /^(github|[a-z\d-]+\.ghe)\.com$/.test(host);
}

/** Those that `gh` reads. */
function tokenVariables(host: string, env: Environment): string[] {
  const isNamed = host !== HOSTING.publicHost && ownHost(HOSTING, env)?.host === host;
  // In Actions, GITHUB_TOKEN is for the host that runs the job.
  const isJobsHost = !env.GITHUB_SERVER_URL || env.GITHUB_SERVER_URL === `https://${host}`;
  return [...(isNamed ? ENTERPRISE_TOKENS : []), 'GH_TOKEN', ...(isJobsHost ? ['GITHUB_TOKEN'] : [])];
}

async function fetchLogin(host: string, env: Environment): Promise<Credential> {
  const { runForOutput } = await import('../../system/process.ts');
  const withoutTokens = { ...env, GITHUB_TOKEN: '', GH_ENTERPRISE_TOKEN: '', GITHUB_ENTERPRISE_TOKEN: '' };
  const token = (await runForOutput('gh', ['auth', 'token', '--hostname', host], { env: withoutTokens }))?.trim();
  if (!token)
    throw new HeadlockError(
      `There is no token for ${host}.`,
      `Set GH_TOKEN to a token that can read the repository, or run: gh auth login --hostname ${host}`,
    );
  return { token, source: 'gh auth token' };
}
