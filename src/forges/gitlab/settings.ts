import * as z from 'zod';
import type { RequiredCheck } from '../../core/evidence/evidence.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { starGlob } from '../../core/text/glob.ts';
import { Instant } from '../../core/time.ts';
import { once } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { onStatus } from '../http/error.ts';
import { type RepoInfo, RestProject } from '../repo-info.ts';
import type { RepoSettings } from '../settings.ts';
import { type GitLabApi, hidden, openApi, projectPath, readPaged } from './api.ts';
import { fetchProtection } from './protection.ts';

const DEVELOPER = 30;

const Role = z.object({ access_level: z.int() }).nullable();
/** A tier that lacks a feature leaves its setting out. */
const Project = z.object({
  default_branch: z.string(),
  merge_trains_enabled: z.boolean().nullish(),
  only_allow_merge_if_all_status_checks_passed: z.boolean().nullish(),
  only_allow_merge_if_all_discussions_are_resolved: z.boolean().nullish(),
  permissions: z.object({ project_access: Role, group_access: Role }),
});
type Project = z.infer<typeof Project>;

const Listed = z.array(z.object({ iid: z.int(), merged_at: Instant.nullish() }));

export async function openSettings(connection: Connection): Promise<RepoSettings> {
  const api = openApi(connection);
  const project = await api.http.get(api.repoPath, Project);
  const branch = project.default_branch;
  const list = (state: string, most: number): Promise<z.infer<typeof Listed>> =>
    api.http.get(
      `${api.repoPath}/merge_requests?target_branch=${encodeURIComponent(branch)}&order_by=updated_at&state=${state}&per_page=${most}`,
      Listed,
    );

  /** A merge request shows which status checks apply to its target. Null where there is none to ask. */
  const requiredChecks = once(async (): Promise<RequiredCheck[] | null> => {
    if (!project.only_allow_merge_if_all_status_checks_passed) return [];
    const [latest] = await list('all', 1);
    if (!latest) return null;
    const path = `${api.repoPath}/merge_requests/${latest.iid}/status_checks`;
    return readPaged(api, 'status checks', path, z.object({ name: z.string() }));
  });

  return {
    branch,
    latestChanges: async (state, most) =>
      (await list(state === 'open' ? 'opened' : state, most)).map(({ iid, merged_at }) => ({
        number: iid,
        mergedAt: merged_at ?? null,
      })),
    async protection() {
      const [protection, checks] = await Promise.all([fetchProtection(api, branch, false), requiredChecks()]);
      return { ...protection, gateRequired: checks && checks.some(({ name }) => name?.toLowerCase() === GATE_STATUS) };
    },
    async rules() {
      const [checks, approvals] = await Promise.all([requiredChecks(), fetchApprovals(api, branch)]);
      const resolvedThreads = project.only_allow_merge_if_all_discussions_are_resolved === true;
      return { checks: checks ?? [], approvals, codeowners: false, resolvedThreads };
    },
    requiresUpToDate: async () =>
      (await api.http.get(api.repoPath, z.object({ merge_method: z.string() }))).merge_method !== 'merge',
    queue: async () => (project.merge_trains_enabled ? { kind: 'train' } : null),
    canMerge: () => canMerge(api, project),
  };
}

const ApprovalRule = z.object({
  rule_type: z.string(),
  approvals_required: z.int(),
  protected_branches: z.array(z.object({ name: z.string() })),
});

/** The free tier has no approval rules. One for a scan's findings applies only when there are some. */
async function fetchApprovals(api: GitLabApi, branch: string): Promise<number> {
  const path = `${api.repoPath}/approval_rules`;
  const rules = await readPaged(api, 'approval rules', path, ApprovalRule).catch(onStatus([403, 404], []));
  const counts = rules
    .filter(({ rule_type }) => rule_type !== 'report_approver')
    .filter(({ protected_branches: named }) => named.length === 0 || named.some(({ name }) => starGlob(name)(branch)))
    .map((rule) => rule.approvals_required);
  return Math.max(0, ...counts);
}

const Token = z.object({ user_id: z.int(), scopes: z.array(z.string()) });
const Merger = z.object({ access_level: z.int().nullable(), user_id: z.int().nullish(), group_id: z.int().nullish() });
const ProtectedBranch = z.object({ name: z.string(), merge_access_levels: z.array(Merger) });

async function canMerge(api: GitLabApi, { default_branch: branch, permissions }: Project): Promise<boolean> {
  const token = await api.http.get('/v4/personal_access_tokens/self', Token);
  if (!token.scopes.includes('api')) return false;
  const roles = Object.values(permissions).flatMap((access) => access?.access_level ?? []);
  if (roles.length === 0) throw hidden("its account's role");
  const role = Math.max(...roles);
  if (role < DEVELOPER) return false;

  const rules = await readPaged(api, 'protected branches', `${api.repoPath}/protected_branches`, ProtectedBranch);
  const matching = rules.filter(({ name }) => starGlob(name)(branch));
  const mergers = matching.flatMap((rule) => rule.merge_access_levels);
  const admits = ({ access_level: level, user_id, group_id }: z.infer<typeof Merger>): boolean =>
    user_id ? user_id === token.user_id : !group_id && level !== null && level > 0 && level <= role;
  if (matching.length === 0 || mergers.some(admits)) return true;
  if (mergers.some(({ group_id }) => group_id)) throw hidden('who is in the groups that may merge');
  return false;
}

export function fetchRepoInfo(connection: Connection, id?: string): Promise<RepoInfo> {
  return openApi(connection).http.get(projectPath(id ?? connection.site.repo), RestProject);
}
