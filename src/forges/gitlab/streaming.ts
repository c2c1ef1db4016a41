import * as z from 'zod';
import type { Sha } from '../../core/evidence/sha.ts';
import { type Consumer, streamListed } from '../streaming.ts';
import { type GitLabApi, query } from './api.ts';

const QUERY = `query($repo: ID!, $path: String!, $commit: String!) { project(fullPath: $repo) {
  repository { blobs(paths: [$path], ref: $commit, first: 1) { nodes { mode rawSize } } } } }`;

const Blob = z.object({ mode: z.string(), rawSize: z.string().regex(/^\d+$/) });
const Answer = z.object({ project: z.object({ repository: z.object({ blobs: z.object({ nodes: z.array(Blob) }) }) }) });

export async function streamFile<T>(api: GitLabApi, path: string, commit: Sha, consume: Consumer<T>): Promise<T> {
  const { project } = await query(api, QUERY, { repo: api.repo, path, commit }, Answer);
  const [blob] = project.repository.blobs.nodes;
  const listed = blob ? { mode: Number.parseInt(blob.mode, 8), size: Number(blob.rawSize) } : null;
  const raw = `${api.repoPath}/repository/files/${encodeURIComponent(path)}/raw?ref=${commit}`;
  return streamListed(api.http, listed, [raw, {}], consume);
}
