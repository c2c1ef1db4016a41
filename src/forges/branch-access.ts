import { HeadlockError } from '../core/errors.ts';
import type { BranchReader, BranchRemover, WaitOutLimits } from './branches.ts';
import { readCredential } from './credentials.ts';
import type { Environment, Site } from './site.ts';
import { forgeOf } from './table.ts';
import { credentialSource, hasWriterCredential, noWriterCredential } from './writers.ts';

export async function connectBranches(
  site: Site,
  env: Environment,
  waitingOutRateLimits: WaitOutLimits,
): Promise<BranchReader> {
  const credential = await readCredential(site, env);
  return (await forgeOf(site).loadBranches()).openBranches({ site, env, credential }, waitingOutRateLimits);
}

export async function connectRemover(site: Site, env: Environment): Promise<BranchRemover> {
  if (!hasWriterCredential(env))
    throw new HeadlockError(
      "Deleting needs the writer's own credential, and the read token is never used instead.",
      noWriterCredential().next,
    );
  const credential = await credentialSource(site, env)();
  const { loadRemover, gitUser } = forgeOf(site);
  return (await loadRemover()).openRemover({ site, env, credential }, gitUser);
}
