// A repository's id and present name. By id it is found after any rename; by name, until another takes that name.
import * as z from 'zod';
import { Instant } from '../core/time.ts';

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

/** As GitHub and Gitea give it. */
export const RestRepository = Common.extend({ full_name: Name }).transform((row) => infoOf(row, row.full_name));

/** As GitLab gives it. */
export const RestProject = Common.extend({ path_with_namespace: Name }).transform((row) =>
  infoOf(row, row.path_with_namespace),
);
