// The usual roots of a `select`.
import type { HalvingAttempt } from '../halving.ts';
import { at, type GitHubApi } from './api.ts';

/** A repository's `fields`, for `select`. */
export function repositoryField({ owner, name }: GitHubApi['repository'], fields: string): string {
  return `repository(owner: ${JSON.stringify(owner)}, name: ${JSON.stringify(name)}) { ${fields} }`;
}

/** The `fields` of one of the repository's commits, unchecked. Null if there is no such commit. */
export async function selectCommit(
  api: GitHubApi,
  sha: string,
  fields: string,
  attempt?: HalvingAttempt,
): Promise<unknown> {
  const commit = `object(oid: ${JSON.stringify(sha)}) { ... on Commit { ${fields} } }`;
  return at(await api.select(repositoryField(api.repository, commit), attempt), 'object');
}

/** The `fields` of the node with this id, unchecked. */
export function selectNode(
  api: GitHubApi,
  id: string,
  type: string,
  fields: string,
  attempt?: HalvingAttempt,
): Promise<unknown> {
  return api.select(`node(id: ${JSON.stringify(id)}) { ... on ${type} { ${fields} } }`, attempt);
}
