import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { decodeText } from '../../core/text/encoding.ts';
import { unusableAnswer } from '../http/error.ts';
import { type GitLabApi, onMissing, projectPath, readPaged } from './api.ts';

/** A tier that lacks a feature leaves its setting out. */
const Project = z.object({
  id: z.int(),
  default_branch: z.string().nullish(),
  merge_trains_enabled: z.boolean().nullish(),
  only_allow_merge_if_all_status_checks_passed: z.boolean().nullish(),
});
export type Project = z.infer<typeof Project>;

export function readProject({ http, repo: own }: GitLabApi, repo = own): Promise<Project> {
  return http.get(projectPath(repo), Project);
}

const CommitRow = z.object({ id: Sha, parent_ids: z.array(Sha) });

export function readCommit({ http }: GitLabApi, repo: string, ref: Sha | 'HEAD'): Promise<z.infer<typeof CommitRow>> {
  return http.get(`${projectPath(repo)}/repository/commits/${ref}`, CommitRow);
}

export async function readBranchTip({ http }: GitLabApi, project: string | number, branch: string): Promise<Sha> {
  const path = `${projectPath(project)}/repository/branches/${encodeURIComponent(branch)}`;
  return (await http.get(path, z.object({ commit: z.object({ id: Sha }) }))).commit.id;
}

const File = z.object({ commit_id: Sha, size: z.int(), encoding: z.literal('base64'), content: z.string() });

/** Null only where GitLab says that it found the commit but not the file. */
export async function readFile(
  { http }: GitLabApi,
  repo: string,
  path: string,
  ref: Sha | 'HEAD',
): Promise<{ commit: Sha; text: string } | null> {
  const file = await http
    .get(`${projectPath(repo)}/repository/files/${encodeURIComponent(path)}?ref=${ref}`, File)
    .catch(onMissing('File'));
  if (!file) return null;
  const bytes = Buffer.from(file.content, 'base64');
  if (bytes.length !== file.size) throw unusableAnswer(`GitLab does not give ${path} whole`);
  return { commit: file.commit_id, text: decodeText(bytes, path) };
}

export async function listFiles(api: GitLabApi, commit: Sha): Promise<string[]> {
  const path = `${api.repoPath}/repository/tree?recursive=true&ref=${commit}`;
  const entries = await readPaged(api, 'files', path, z.object({ path: z.string(), type: z.string() }));
  return entries.filter(({ type }) => type === 'blob').map((entry) => entry.path);
}

/** Whether `descendant`, a commit or a branch, contains the commit. */
export async function contains({ http, repoPath }: GitLabApi, descendant: string, commit: string): Promise<boolean> {
  const refs = `refs%5B%5D=${commit}&refs%5B%5D=${encodeURIComponent(descendant)}`;
  return (await http.get(`${repoPath}/repository/merge_base?${refs}`, z.object({ id: z.string() }))).id === commit;
}
