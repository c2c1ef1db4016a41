import { HeadlockError } from '../core/errors.ts';
import type { ForgeName } from '../core/evidence/evidence.ts';
import type { BranchReader, BranchRemover, OpenBranches, Patience } from './branches.ts';
import { readCredential } from './credentials.ts';
import type { Connection } from './forge.ts';
import type { Environment, Site } from './site.ts';
import { credentialSource, hasWriterCredential, noWriterCredential } from './writers.ts';

type ByForge<Module> = Readonly<Record<ForgeName, () => Promise<Module>>>;

const READERS: ByForge<{ openBranches: OpenBranches }> = {
  github: () => import('./github/branches.ts'),
  gitlab: () => import('./gitlab/branches.ts'),
  gitea: () => import('./gitea/branches.ts'),
};

const REMOVERS: ByForge<{ openRemover: (connection: Connection) => BranchRemover }> = {
  github: () => import('./github/branch-remover.ts'),
  gitlab: () => import('./lease-remover.ts'),
  gitea: () => import('./lease-remover.ts'),
};

export async function connectBranches(site: Site, env: Environment, patiently: Patience): Promise<BranchReader> {
  const credential = await readCredential(site, env);
  return (await READERS[site.forge]()).openBranches({ site, env, credential }, patiently);
}

export async function connectRemover(site: Site, env: Environment): Promise<BranchRemover> {
  if (!hasWriterCredential(env))
    throw new HeadlockError(
      "Deleting needs the writer's own credential, and the read token never stands in for it.",
      noWriterCredential().next,
    );
  const credential = await credentialSource(site, env)();
  return (await REMOVERS[site.forge]()).openRemover({ site, env, credential });
}
