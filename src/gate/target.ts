// What the user means by a URL, a number or nothing at all.
import { existsSync } from 'node:fs';
import { HeadlockError } from '../core/errors.ts';
import { listOf } from '../core/text/phrases.ts';
import type { Reader } from '../forges/forge.ts';
import { connect } from '../forges/index.ts';
import type { Environment, Site } from '../forges/site.ts';
import { parseChangeUrl, parseRemote, parseRepoUrl } from '../forges/urls.ts';

const NUMBER = /^[#!]?([1-9]\d{0,8})$/;

export function isEvidencePath(target: string): boolean {
  return !NUMBER.test(target) && !target.includes('://') && (/\.json$/i.test(target) || existsSync(target));
}

/** A repository's URL or, with none, the clone's. */
export async function locateRepo(target: string | undefined, env: Environment, cwd?: string): Promise<Site> {
  return target === undefined ? parseRemote((await readClone(cwd)).baseRemote, env) : parseRepoUrl(target, env);
}

/**
 * A pull request's URL; its number in the clone's repository; or, with neither, the pull request of the current branch.
 */
export async function locateChange(
  target: string | undefined,
  env: Environment,
  cwd?: string,
): Promise<{ reader: Reader; number: number }> {
  const number = NUMBER.exec(target ?? '')?.[1];
  if (target !== undefined && !number) {
    const address = parseChangeUrl(target, env);
    return { reader: await connect(address.site, env), number: address.number };
  }
  const { baseRemote, headRemote, branch } = await readClone(cwd);
  const reader = await connect(parseRemote(baseRemote, env), env);
  if (number) return { reader, number: Number(number) };

  if (!branch) throw new HeadlockError('This clone is on no branch.', "Give the pull request's URL or number.");
  const [only, ...others] = await reader.findChanges(parseRemote(headRemote, env).repo, branch);
  if (only === undefined)
    throw new HeadlockError(
      `${reader.site.repo} has no open pull request from the branch ${branch}.`,
      "Open one, or give a pull request's URL or number.",
    );
  if (others.length > 0)
    throw new HeadlockError(
      `Several pull requests come from ${branch}: ${listOf([only, ...others].map(String))}.`,
      'Give the number of one.',
    );
  return { reader, number: only };
}

/** Only names come from the clone. Its commits are never evidence: the forge's head may differ. */
async function readClone(cwd: string | undefined): Promise<{ baseRemote: string; headRemote: string; branch: string }> {
  const { runForOutput } = await import('../system/process.ts');
  const git = async (...args: string[]): Promise<string> =>
    (await runForOutput('git', args, { cwd, env: process.env }))?.trim() ?? '';
  const [upstream, origin, branch] = await Promise.all([
    git('remote', 'get-url', 'upstream'),
    git('remote', 'get-url', 'origin'),
    git('branch', '--show-current'),
  ]);
  if (!upstream && !origin)
    throw new HeadlockError('This folder is not a clone with a remote named origin or upstream.', 'Give the full URL.');
  return { baseRemote: upstream || origin, headRemote: origin || upstream, branch };
}
