import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { type Consumer, streamListed } from '../streaming.ts';
import { isAbsent } from './answer.ts';
import { at, type GitHubApi, take } from './api.ts';
import { repositoryQuery } from './queries.ts';

const ENTRY_QUERY = repositoryQuery(
  '$sha: GitObjectID!, $path: String!',
  'object(oid: $sha) { oid ... on Commit { file(path: $path) { oid mode size } } }',
);

const Entry = z.object({ oid: Sha, mode: z.int(), size: z.int() });

/** By blob, as the contents endpoint would follow a symbolic link. */
export async function streamFile<T>(api: GitHubApi, path: string, sha: Sha, consume: Consumer<T>): Promise<T> {
  const commit = at(await api.query(ENTRY_QUERY, { ...api.repository, sha, path }), 'repository', 'object');
  take(Sha, at(commit, 'oid'));
  const file = at(commit, 'file');
  const entry = isAbsent(file) ? null : take(Entry, file);
  const raw = { headers: { accept: 'application/vnd.github.raw+json' } };
  return streamListed(api.http, entry, [`${api.repoPath}/git/blobs/${entry?.oid}`, raw], consume);
}
