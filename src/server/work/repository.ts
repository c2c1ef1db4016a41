// Requests name a repository, but the name can change or pass to another. So what is read is checked against the id.
import type { Reader, Reading } from '../../forges/forge.ts';
import { ForgeError } from '../../forges/http/error.ts';
import type { RepoInfo } from '../../forges/repo-info.ts';
import { repoUrl } from '../../forges/site.ts';
import type { Service } from '../service.ts';
import { moveRowsToKey } from '../store/released.ts';
import { type Repo, saveRepo, updateRepo } from '../store/repositories.ts';
import type { Task } from './task.ts';

/** Long enough for the events of one push to share a sweep. */
const SWEEP_SOON_MS = 60_000;

export async function sweepSoon({ store, health, enqueue, settings }: Service, repo: Repo): Promise<void> {
  // It reads in full, even if it folds into the periodic sweep.
  await health.attempt(() => updateRepo(store, repo, { next_sweep_at: null }));
  await enqueue({ kind: 'sweep', ...repo }, Math.min(SWEEP_SOON_MS, settings.sweepMs));
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ForgeError && error.status === 404;
}

/** The forge said no, which it also does after a rename. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ForgeError && !error.transient && !error.retryAt;
}

/** A reader that refuses a pull request of any other repository. */
export async function connectReader({ access }: Service, { site, repoId }: Repo): Promise<Reader> {
  const reader = await access.reader(site);
  async function readChange(number: number): Promise<Reading> {
    const reading = await reader.readChange(number);
    if ((reading.change.repoId ?? repoId) === repoId) return reading;
    throw new ForgeError(`${repoUrl(site)} is now the name of another repository.`, 'The new name is looked up.');
  }
  return { ...reader, readChange };
}

/** Asks the forge for the repository by its id, and stores the name that it has now. */
export async function refreshRepo(service: Service, repo: Repo): Promise<{ repo: Repo; info: RepoInfo }> {
  const { access, store, health, enqueue } = service;
  const info = await access.repoInfo(repo.site, repo.repoId).catch(async (error: unknown) => {
    if (isNotFound(error)) await health.attempt(() => updateRepo(store, repo, { missing: 1 }));
    throw error;
  });
  const current = { ...repo, site: { ...repo.site, repo: info.name } };
  await health.attempt(async () => {
    const before = await saveRepo(store, current, info.defaultBranch);
    if (before?.isMissing) await updateRepo(store, repo, { missing: 0 });
  });
  if (info.name !== repo.site.repo && health.isWritable()) await enqueue({ kind: 'sweep', ...current });
  return { repo: current, info };
}

/** Finds the id for a task that has only a name, and adds the task again with it. */
export async function identify(service: Service, task: Task): Promise<void> {
  const { access, store, health, enqueue } = service;
  const { id, name, defaultBranch } = await access.repoInfo(task.site);
  const repo = { site: { ...task.site, repo: name }, repoId: id };
  await health.attempt(async () => {
    await saveRepo(store, repo, defaultBranch);
    await moveRowsToKey(store, task.site, repo);
  });
  await enqueue({ ...task, ...repo });
  if (task.kind !== 'sweep') await sweepSoon(service, repo);
}
