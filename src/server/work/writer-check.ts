// Finds out that the writer's credential has stopped working before a merge needs it.
import { messageOf } from '../../core/errors.ts';
import { ForgeError } from '../../forges/http/error.ts';
import type { Service } from '../service.ts';
import { listRepos } from '../store/repositories.ts';
import { saveWriter } from '../store/writers.ts';

/** A writer may have access to only some of the repositories. */
const REPOS_TRIED = 5;

/** Reads a served repository as the writer. False if there is none yet. An outage leaves the last state. */
export async function checkWriter({ access, store, log }: Service, baseUrl: string): Promise<boolean> {
  const served = (await listRepos(store)).filter(
    ({ repo, isMissing, isNameTaken }) => repo.site.baseUrl === baseUrl && !isMissing && !isNameTaken,
  );
  const newestFirst = served.toSorted((a, b) => (b.lastGoodRead ?? '').localeCompare(a.lastGoodRead ?? ''));
  let refusal: string | null = null;
  for (const { repo } of newestFirst.slice(0, REPOS_TRIED)) {
    const error = await access.repoInfoAsWriter(repo.site).then(
      () => null,
      (failure: unknown) => failure,
    );
    if (error instanceof ForgeError && (error.transient || error.retryAt)) return true;
    refusal = error === null ? null : messageOf(error);
    if (refusal === null) break;
  }
  if (served.length === 0) return false;
  if (refusal) log.error({ host: baseUrl }, `The writer's credential does not work. ${refusal}`);
  await saveWriter(store, baseUrl, refusal);
  return true;
}
