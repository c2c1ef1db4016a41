// What the runner tells the step: its inputs, its forge and its event.
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HeadlockError } from '../core/errors.ts';
import { listOf } from '../core/text/phrases.ts';
import type { Environment } from '../forges/site.ts';

/** The runner's variables without the inputs, so that a command gets only the secrets that it is handed. */
export const runner: Environment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('INPUT_')),
);

export function variable(name: string): string {
  const value = runner[name];
  if (!value) throw new HeadlockError(`${name} is not set.`, 'Run this as a step of a workflow.');
  return value;
}

export function input(name: string): string {
  return process.env[`INPUT_${name.toUpperCase()}`]?.trim() ?? '';
}

/** An empty input is the first choice. */
export function choice<const Choice extends string>(name: string, choices: readonly [Choice, ...Choice[]]): Choice {
  const given = input(name).toLowerCase() || choices[0];
  const found = choices.find((each) => each === given);
  if (found) return found;
  throw new HeadlockError(`The input ${name} must be one of ${listOf(choices)}.`, "Fix the step's `with`.");
}

export function isOn(name: string): boolean {
  return choice(name, ['false', 'true']) === 'true';
}

export function serverUrl(): string {
  return variable('GITHUB_SERVER_URL').replace(/\/$/, '');
}

export function repositoryUrl(): string {
  return `${serverUrl()}/${variable('GITHUB_REPOSITORY')}`;
}

export function eventPayload(): unknown {
  return JSON.parse(readFileSync(variable('GITHUB_EVENT_PATH'), 'utf8'));
}

export function temporaryFolder(): string {
  return mkdtempSync(join(variable('RUNNER_TEMP'), 'headlock-'));
}

/** Names the job's forge, and gives it the token. Gitea's and Forgejo's runners also set GitHub's variables. */
export function readerEnv(): Environment {
  const [host, token] = [serverUrl(), input('token')];
  if (runner.GITEA_ACTIONS === 'true' || runner.FORGEJO_ACTIONS === 'true')
    return { GITEA_HOST: host, GITEA_TOKEN: token };
  return host === 'https://github.com' ? { GH_TOKEN: token } : { GH_HOST: host, GH_ENTERPRISE_TOKEN: token };
}
