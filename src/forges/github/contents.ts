import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { unusableAnswer } from '../http/error.ts';
import { type GitHubApi, take } from './api.ts';
import type { Pull } from './pull.ts';

const Comparison = z.object({ merge_base_commit: z.object({ sha: Sha }) });
const Tree = z.object({ truncated: z.boolean(), tree: z.array(z.object({ path: z.string(), type: z.string() })) });

export async function fetchMergeBase(pull: Pull): Promise<Sha> {
  const { api, change } = pull;
  const range = `${take(Sha, pull.field('baseRefOid'))}...${change.head}`;
  return (await api.http.get(`${api.repoPath}/compare/${range}?per_page=1`, Comparison)).merge_base_commit.sha;
}

export async function listFiles({ http, repoPath }: GitHubApi, commit: Sha): Promise<string[]> {
  const { truncated, tree } = await http.get(`${repoPath}/git/trees/${commit}?recursive=1`, Tree);
  if (truncated) throw unusableAnswer('The repository has more files than GitHub lists. Name each file in scope');
  return tree.filter(({ type }) => type === 'blob').map(({ path }) => path);
}
