// A repository's id and present name. By id it is found after any rename; by name, until another takes that name.
import * as z from 'zod';
import type { ForgeName } from '../core/evidence/evidence.ts';
import { Instant } from '../core/time.ts';
import type { Connection } from './forge.ts';

export interface RepoInfo {
  readonly id: string;
  /** With its owner or groups. */
  readonly name: string;
  readonly defaultBranch: string | null;
  readonly isArchived: boolean;
  readonly createdAt?: Instant;
}

const Name = z.string().regex(/^[\w.-]+(\/[\w.-]+)+$/);
const Common = z.object({
  id: z.int(),
  default_branch: z.string().nullish(),
  archived: z.boolean().nullish(),
  created_at: Instant.nullish(),
});

function infoOf(row: z.infer<typeof Common>, name: string): RepoInfo {
  const info = {
    id: String(row.id),
    name,
    defaultBranch: row.default_branch ?? null,
    isArchived: row.archived === true,
  };
  return { ...info, ...(row.created_at && { createdAt: row.created_at }) };
}

const Repository = Common.extend({ full_name: Name }).transform((row) => infoOf(row, row.full_name));
const Project = Common.extend({ path_with_namespace: Name }).transform((row) => infoOf(row, row.path_with_namespace));

const LOOKUPS: Readonly<Record<ForgeName, (connection: Connection, id?: string) => Promise<RepoInfo>>> = {
  async github(connection, id) {
    const { http, restPath, repoPath } = (await import('./github/api.ts')).openApi(connection);
    // This is where GitHub redirects a former name.
    return http.get(id ? `${restPath}/repositories/${id}` : repoPath, Repository);
  },
  async gitlab(connection, id) {
    const { openApi, projectPath } = await import('./gitlab/api.ts');
    return openApi(connection).http.get(projectPath(id ?? connection.site.repo), Project);
  },
  async gitea(connection, id) {
    const { http, repoPath } = (await import('./gitea/api.ts')).openApi(connection);
    return http.get(id ? `/repositories/${id}` : repoPath, Repository);
  },
};

/** Without `id`, it goes by the site's name. */
export function fetchRepoInfo(connection: Connection, id?: string): Promise<RepoInfo> {
  return LOOKUPS[connection.site.forge](connection, id);
}
