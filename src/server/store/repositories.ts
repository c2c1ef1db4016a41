// The repositories that are served. Each is known by its forge, host and id; its name is only a label.
import { type Selectable, sql, type Updateable } from 'kysely';
import { messageOf } from '../../core/errors.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { repoKey } from '../../forges/repo-key.ts';
import type { Site } from '../../forges/site.ts';
import type { Store, Tables } from './tables.ts';

type Table = Tables['headlock_repositories'];

export interface Repo {
  readonly site: Site;
  readonly repoId: string;
}

export interface RepoState {
  readonly repo: Repo;
  readonly defaultBranch: string | null;
  readonly isNameTaken: boolean;
  /** The forge answers 404: it is deleted, or the credential has lost access. */
  readonly isMissing: boolean;
  readonly announced: Table['announced'];
  /** When a pull request of it, or all of it, was last read. */
  readonly lastGoodRead: Instant | null;
  readonly lastGoodSweep: Instant | null;
  readonly nextSweepAt: Instant | null;
  /** The first of the sweeps that have failed in a row. */
  readonly failingSince: Instant | null;
  readonly lastError: { readonly at: Instant; readonly message: string } | null;
}

export function keyOfRepo({ site, repoId }: Repo): string {
  return repoKey(site, repoId);
}

function stateOf(row: Selectable<Table>): RepoState {
  return {
    repo: { site: { forge: row.forge, baseUrl: row.base_url, repo: row.name }, repoId: row.id },
    defaultBranch: JSON.parse(row.default_branch ?? 'null') as string | null,
    isNameTaken: row.name_taken === 1,
    isMissing: row.missing === 1,
    announced: row.announced,
    lastGoodRead: row.read_at,
    lastGoodSweep: row.swept_at,
    nextSweepAt: row.next_sweep_at,
    failingSince: row.failing_since,
    lastError: row.error && row.error_at ? { at: row.error_at, message: JSON.parse(row.error) as string } : null,
  };
}

export async function listRepos(store: Store): Promise<RepoState[]> {
  return (await store.selectFrom('headlock_repositories').selectAll().orderBy('name').execute()).map(stateOf);
}

export async function findRepo(store: Store, repo: Repo): Promise<RepoState | null> {
  const found = store.selectFrom('headlock_repositories').selectAll().where('key', '=', keyOfRepo(repo));
  return (await found.execute()).map(stateOf)[0] ?? null;
}

/** The repository that has this name now. */
export async function findRepoByName(store: Store, { baseUrl, repo }: Site): Promise<RepoState | null> {
  const found = store
    .selectFrom('headlock_repositories')
    .selectAll()
    .where((row) => row.and({ base_url: baseUrl, name_taken: 0 }))
    .where(sql`lower(name)`, '=', repo.toLowerCase());
  return (await found.execute()).map(stateOf)[0] ?? null;
}

/** Stores the repository under its present name. Gives what was known of it before. */
export async function saveRepo(store: Store, repo: Repo, defaultBranch?: string | null): Promise<RepoState | null> {
  const before = await findRepo(store, repo);
  const { forge, baseUrl, repo: name } = repo.site;
  const branch = defaultBranch ?? before?.defaultBranch ?? null;
  if (before?.repo.site.repo === name && !before.isNameTaken && before.defaultBranch === branch) return before;
  const labels = { name, name_taken: 0, default_branch: JSON.stringify(branch) } as const;
  await store.transaction().execute(async (transaction) => {
    await transaction
      .updateTable('headlock_repositories')
      .set({ name_taken: 1 })
      .where('base_url', '=', baseUrl)
      .where(sql`lower(name)`, '=', name.toLowerCase())
      .execute();
    await transaction
      .insertInto('headlock_repositories')
      .values({ key: keyOfRepo(repo), forge, base_url: baseUrl, id: repo.repoId, ...labels })
      .onConflict((conflict) => conflict.column('key').doUpdateSet(labels))
      .execute();
  });
  return before;
}

export async function updateRepo(store: Store, repo: Repo, fields: Updateable<Table>): Promise<void> {
  await store.updateTable('headlock_repositories').set(fields).where('key', '=', keyOfRepo(repo)).execute();
}

export function recordError(store: Store, repo: Repo, error: unknown): Promise<void> {
  return updateRepo(store, repo, { error: JSON.stringify(messageOf(error)), error_at: instantOf(Date.now()) });
}

export async function forgetRepo(store: Store, repo: Repo): Promise<void> {
  const key = keyOfRepo(repo);
  for (const table of ['headlock_changes', 'headlock_history'] as const)
    await store.deleteFrom(table).where('forge', '=', repo.site.forge).where('repo', '=', key).execute();
  await store.deleteFrom('headlock_repositories').where('key', '=', key).execute();
}
