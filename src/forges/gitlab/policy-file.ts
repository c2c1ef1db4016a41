// Finding the policy in one round of reads, whichever name it has, and what was meant for it where it is absent.
import * as z from 'zod';
import type { Sha } from '../../core/evidence/sha.ts';
import { CONFIG_FOLDERS, looksLikePolicy, POLICY_PATHS, type PolicyLookup } from '../../core/policy/source.ts';
import { PAGE_INFO } from '../paging.ts';
import { allNodes, type GitLabApi, hidden, notSettled, PAGE, ConnectionPage, query } from './api.ts';
import { readCommit, readFile } from './repository.ts';

const FOLDERS = ['', ...CONFIG_FOLDERS];

/** `HEAD` is the default branch, and no tag of that branch's name can stand in for it. */
export async function fetchPolicy(api: GitLabApi, ref: Sha | 'HEAD'): Promise<PolicyLookup> {
  const [files, commit, firstPages] = await Promise.all([
    Promise.all(POLICY_PATHS.map((path) => readFile(api, api.repo, path, ref))),
    ref === 'HEAD' ? readCommit(api, api.repo, ref).then(({ id }) => id) : ref,
    fetchFolders(api, ref, FOLDERS),
  ]);
  const first = files.find((file) => file !== null);
  if (first) return { ...first, found: POLICY_PATHS.filter((_path, index) => files[index]) };

  const listings = FOLDERS.map((folder, index) =>
    allNodes('files', z.object({ path: z.string() }), firstPages[index] ?? null, async (after) => {
      const [page = null] = await fetchFolders(api, commit, [folder], after);
      return page;
    }),
  );
  const paths = (await Promise.all(listings)).flat().map(({ path }) => path);
  // The reads ran concurrently, so a policy can have arrived between them.
  if (POLICY_PATHS.some((path) => paths.includes(path)))
    throw notSettled('The policy was added while it was being read');
  return { commit, text: null, found: paths.filter(looksLikePolicy) };
}

const Folders = z.record(z.string(), z.object({ blobs: ConnectionPage }));
const Answer = z.object({ project: z.object({ repository: Folders.nullable() }).nullable() });

/** A page of the files in each folder. One that does not exist is empty. */
async function fetchFolders(
  api: GitLabApi,
  ref: string,
  folders: readonly string[],
  after?: string,
): Promise<(ConnectionPage | null)[]> {
  const fields = folders.map(
    (folder, index) => `folder${index}: tree(path: "${folder}", ref: $ref) {
      blobs(first: ${PAGE}, after: $after) { ${PAGE_INFO} nodes { path } } }`,
  );
  const text = `query($repo: ID!, $ref: String, $after: String) {
    project(fullPath: $repo) { repository { ${fields.join(' ')} } } }`;
  const repository = (await query(api, text, { repo: api.repo, ref, after }, Answer)).project?.repository;
  if (!repository) throw hidden("the project's files");
  return folders.map((_folder, index) => repository[`folder${index}`]?.blobs ?? null);
}
