import type { Branches, BranchesOptions } from './job/index.ts';

export type { Branch, Branches, BranchesOptions } from './job/index.ts';

/** What `headlock branches --format json` prints. It deletes only with `delete: true`. */
export async function branches(repository?: string, options?: BranchesOptions): Promise<Branches> {
  return (await import('./job/index.ts')).branches(repository, options);
}
