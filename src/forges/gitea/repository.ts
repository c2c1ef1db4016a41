import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { Protection, RequiredCheck } from '../../core/evidence/evidence.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { boundStatus, GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { decodeText } from '../../core/text/encoding.ts';
import { encodePath } from '../http/client.ts';
import { ForgeError, onStatus } from '../http/error.ts';
import { fetchByNumber, type NumberedPage, wholeList } from '../paging.ts';
import { type Consumer, streamListed } from '../streaming.ts';
import { type GiteaApi, listOf, User } from './api.ts';
import { readPaged } from './paging.ts';

const MAX_TREE_ENTRIES = 200_000;
const LEAST_LIKELY_TREE_PAGE = 100;

export async function defaultTip({ http }: GiteaApi, repo: string): Promise<Sha> {
  const path = `/repos/${repo}/commits?limit=1&page=1&stat=false&verification=false&files=false`;
  return (await http.get(path, z.tuple([z.object({ sha: Sha })])))[0].sha;
}

const TreeEntry = z.object({
  path: z.string(),
  mode: z.string(),
  type: z.string(),
  sha: z.string(),
  size: z.int().default(0),
});
const TreePage = z.object({ tree: listOf(TreeEntry), total_count: z.int() });
export type TreeEntry = z.infer<typeof TreeEntry>;

export async function readTree(
  { http }: GiteaApi,
  repo: string,
  sha: string,
  recursive: boolean,
): Promise<TreeEntry[]> {
  async function readPage(page: number): Promise<NumberedPage<TreeEntry>> {
    const path = `/repos/${repo}/git/trees/${encodeURIComponent(sha)}?recursive=${recursive}&page=${page}`;
    const { tree, total_count: total } = await http.get(path, TreePage);
    // Only the first page shows how long a page is.
    const isFull = page === 1 && tree.length >= LEAST_LIKELY_TREE_PAGE;
    return { items: tree, total, lastPage: isFull ? Math.ceil(total / tree.length) : page };
  }
  return wholeList('tree entries', await fetchByNumber('tree entries', readPage, { maxItems: MAX_TREE_ENTRIES }));
}

const Contents = z.object({ type: z.string(), sha: z.string(), size: z.int(), content: z.string().nullable() });
type Contents = z.infer<typeof Contents>;

/** For `?ref=`, Gitea prefers a branch or tag to the commit of that id. Only the trees are surely the commit's. */
function servedFromElsewhere(path: string, commit: Sha): ForgeError {
  return new ForgeError(
    `Gitea does not serve the ${path} of commit ${commit}. If a branch or tag has that id as its name, delete it.`,
    'Then try again.',
  );
}

export function readContents({ http }: GiteaApi, repo: string, path: string, commit: Sha): Promise<Contents | null> {
  return http.get(`/repos/${repo}/contents/${encodePath(path)}?ref=${commit}`, Contents).catch(onStatus([404], null));
}

/** A 404 can also mean an unknown commit or a hidden repository, so only the trees can prove a file absent. */
export async function readFile(api: GiteaApi, repo: string, path: string, commit: Sha): Promise<string | null> {
  const [file, root] = await Promise.all([readContents(api, repo, path, commit), readTree(api, repo, commit, false)]);
  const entry = await entryAt(api, repo, root, path.split('/'));
  return entry && textOf(file, entry, path, commit);
}

export function textOf(file: Contents | null, entry: TreeEntry, path: string, commit: Sha): string {
  if (file?.sha !== entry.sha) throw servedFromElsewhere(path, commit);
  const bytes = Buffer.from(file.content ?? '', 'base64');
  if (file.type === 'file' && bytes.length === file.size) return decodeText(bytes, path);
  throw new ForgeError(
    `Gitea does not give ${path} whole: it is too large, or not a plain file.`,
    'Make it a smaller, plain file.',
  );
}

export async function streamFile<T>(
  api: GiteaApi,
  repo: string,
  path: string,
  commit: Sha,
  consume: Consumer<T>,
): Promise<T> {
  const entry = await entryAt(api, repo, await readTree(api, repo, commit, false), path.split('/'));
  const listed = entry && { mode: Number.parseInt(entry.mode, 8), size: entry.size };
  async function* verified(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    const blobId = createHash(commit.length === 40 ? 'sha1' : 'sha256').update(`blob ${entry?.size}\0`);
    for await (const chunk of chunks) {
      blobId.update(chunk);
      yield chunk;
    }
    if (blobId.digest('hex') !== entry?.sha) throw servedFromElsewhere(path, commit);
  }
  const raw = `/repos/${repo}/raw/${encodePath(path)}?ref=${commit}`;
  return streamListed(api.http, listed, [raw, {}], (chunks) => consume(verified(chunks)));
}

async function entryAt(
  api: GiteaApi,
  repo: string,
  folder: readonly TreeEntry[],
  [name, ...rest]: readonly string[],
): Promise<TreeEntry | null> {
  const entry = folder.find(({ path }) => path === name) ?? null;
  if (!entry || rest.length === 0) return entry;
  return entry.type === 'tree' ? entryAt(api, repo, await readTree(api, repo, entry.sha, false), rest) : null;
}

export const GiteaBranch = z.object({
  name: z.string(),
  protected: z.boolean(),
  required_approvals: z.int(),
  user_can_merge: z.boolean(),
  enable_status_check: z.boolean(),
  status_check_contexts: listOf(z.string()),
  effective_branch_protection_name: z.string(),
});
export type GiteaBranch = z.infer<typeof GiteaBranch>;

export function readBranch({ http, repoPath }: GiteaApi, name: string): Promise<GiteaBranch> {
  return http.get(`${repoPath}/branches/${encodePath(name)}`, GiteaBranch);
}

export function requiredChecksOf(branch: GiteaBranch): RequiredCheck[] {
  return branch.enable_status_check ? branch.status_check_contexts.map((name) => ({ name, glob: true })) : [];
}

const ProtectionRule = z.object({
  enable_push: z.boolean(),
  enable_push_whitelist: z.boolean(),
  push_whitelist_usernames: listOf(z.string()),
  push_whitelist_teams: listOf(z.string()),
  push_whitelist_deploy_keys: z.boolean(),
  unprotected_file_patterns: z.string(),
  block_admin_merge_override: z.boolean().optional(),
  /** Forgejo's name for the same setting. */
  apply_to_admins: z.boolean().optional(),
});

/** Only an administrator's token gets the rule's name, and the rule. */
export async function fetchProtection({ http, repoPath }: GiteaApi, branch: GiteaBranch): Promise<Protection> {
  const gateRequired = requiredChecksOf(branch).some(
    ({ name }) => name === GATE_STATUS || name === boundStatus(branch.name),
  );
  const visible = { protected: branch.protected, deletionBlocked: branch.protected, gateRequired };
  if (!branch.protected) return { ...visible, directPushBlocked: false, bypassers: [] };
  const name = branch.effective_branch_protection_name;
  const rule =
    name &&
    (await http
      .get(`${repoPath}/branch_protections/${encodeURIComponent(name)}`, ProtectionRule)
      .catch(onStatus([403], null)));
  if (!rule) return { ...visible, directPushBlocked: null, bypassers: null };
  const listed = [
    ...rule.push_whitelist_usernames,
    ...rule.push_whitelist_teams,
    ...(rule.push_whitelist_deploy_keys ? ['deploy keys'] : []),
  ];
  const pushers = rule.enable_push ? (rule.enable_push_whitelist ? listed : ['every writer']) : [];
  const bypassers = [
    ...pushers,
    ...((rule.block_admin_merge_override ?? rule.apply_to_admins) ? [] : ['administrators']),
    ...(rule.unprotected_file_patterns ? [`every writer, for ${rule.unprotected_file_patterns}`] : []),
  ];
  return { ...visible, directPushBlocked: pushers.length === 0 && !rule.unprotected_file_patterns, bypassers };
}

const TeamRow = z.object({ id: z.int(), name: z.string() });

export async function teamMembers(api: GiteaApi, team: string): Promise<string[]> {
  const [organisation = '', name] = team.slice(1).split('/');
  const hidden = onStatus([403, 404], null);
  const teams = await readPaged(api, 'teams', `/orgs/${encodeURIComponent(organisation)}/teams`, TeamRow).catch(hidden);
  const found = teams?.find((candidate) => candidate.name.toLowerCase() === name);
  const members = found && (await readPaged(api, 'members', `/teams/${found.id}/members`, User).catch(hidden));
  if (members) return members.map(({ login }) => login);
  throw new ForgeError(
    "There is no such team, or the token cannot see it: Gitea shows a team only to its members and the organisation's owners.",
    `Check the name, add the token's account to ${team}, and give the token the scope read:organization.`,
    { kind: 'forbidden' },
  );
}
