import pLimit from 'p-limit';
import * as z from 'zod';
import { valueOf } from '../collecting.ts';
import { openBranches } from './branches.ts';
import { Instant } from '../../core/time.ts';
import type { Connection } from '../forge.ts';
import { encodePath } from '../http/client.ts';
import { canPush } from '../push-access.ts';
import { type RepoInfo, RestRepository } from '../repo-info.ts';
import { onStatus } from '../http/error.ts';
import type { BranchRules, MergeQueue, RepoSettings } from '../settings.ts';
import { at, type GitHubApi, openApi, take } from './api.ts';
import { fetchAllItems } from './lists.ts';
import { fetchProtection } from './protection.ts';
import { repositoryQuery } from './queries.ts';
import { fetchClassicChecks, required } from './required-checks.ts';

const Listed = z.array(z.object({ number: z.int(), mergedAt: Instant.nullable() }));
const LIST_QUERY = repositoryQuery(
  '$branch: String!, $state: PullRequestState!, $most: Int!',
  `pullRequests(first: $most, states: [$state], baseRefName: $branch, orderBy: { field: UPDATED_AT, direction: DESC }) {
    nodes { number mergedAt } }`,
);

const BRANCHES_AT_ONCE = 4;

export async function openSettings(connection: Connection): Promise<RepoSettings> {
  const api = openApi(connection);
  const { default_branch: branch } = await api.http.get(api.repoPath, z.object({ default_branch: z.string() }));
  return {
    branch,
    async latestChanges(state, most) {
      const data = await api.query(LIST_QUERY, { ...api.repository, branch, state: state.toUpperCase(), most });
      return take(Listed, at(data, 'repository', 'pullRequests', 'nodes'));
    },
    protection: () => fetchProtection(api, branch),
    rules: () => fetchRules(api, branch),
    async requiredByBranch() {
      const { branches } = await openBranches(connection, (read) => read()).list(() => true);
      const guarded = branches.filter(({ isProtected }) => valueOf(isProtected));
      return pLimit(BRANCHES_AT_ONCE).map(guarded, async ({ name }) => ({
        name,
        checks: (await fetchRules(api, name)).checks,
      }));
    },
    requiresUpToDate: () => fetchRequiresUpToDate(api, branch),
    queue: () => fetchQueue(api, branch),
    canMerge: () => canPush(connection),
  };
}

const Rule = z.object({
  parameters: z
    .object({
      required_status_checks: z.array(z.object({ context: z.string(), integration_id: z.int().nullish() })),
      strict_required_status_checks_policy: z.boolean(),
      required_approving_review_count: z.int(),
      require_code_owner_review: z.boolean(),
      required_review_thread_resolution: z.boolean(),
    })
    .partial()
    .nullish(),
});
const Classic = z
  .object({
    requiredApprovingReviewCount: z.int().nullable(),
    requiresCodeOwnerReviews: z.boolean(),
    requiresConversationResolution: z.boolean(),
  })
  .nullable();
const CLASSIC_QUERY = repositoryQuery(
  '',
  'defaultBranchRef { refUpdateRule { requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution } }',
);

/** The strictest of the rulesets and classic protection. */
async function fetchRules(api: GitHubApi, branch: string): Promise<BranchRules> {
  const [rules, checks, data] = await Promise.all([
    fetchAllItems(api, `${api.repoPath}/rules/branches/${encodePath(branch)}`, z.array(Rule)),
    fetchClassicChecks(api, branch),
    api.query(CLASSIC_QUERY, api.repository),
  ]);
  const classic = take(Classic, at(data, 'repository', 'defaultBranchRef', 'refUpdateRule'));
  const all = rules.flatMap(({ parameters }) => parameters ?? []);
  const ofRulesets = all.flatMap((rule) => rule.required_status_checks ?? []);
  return {
    checks: [...ofRulesets.map(({ context, integration_id }) => required(context, integration_id)), ...checks],
    approvals: Math.max(
      classic?.requiredApprovingReviewCount ?? 0,
      ...all.map((rule) => rule.required_approving_review_count ?? 0),
    ),
    codeowners: classic?.requiresCodeOwnerReviews === true || all.some((rule) => rule.require_code_owner_review),
    resolvedThreads:
      classic?.requiresConversationResolution === true || all.some((rule) => rule.required_review_thread_resolution),
  };
}

const ClassicStrictness = z.object({ required_status_checks: z.object({ strict: z.boolean() }).optional() });

async function fetchRequiresUpToDate(api: GitHubApi, branch: string): Promise<boolean | null> {
  const name = encodePath(branch);
  const [rules, classicChecks] = await Promise.all([
    fetchAllItems(api, `${api.repoPath}/rules/branches/${name}`, z.array(Rule)),
    fetchClassicChecks(api, branch),
  ]);
  if (rules.some(({ parameters }) => parameters?.strict_required_status_checks_policy)) return true;
  // The setting has no effect without a required check.
  if (classicChecks.length === 0) return false;
  const path = `${api.repoPath}/branches/${name}/protection`;
  const classic = await api.http.get(path, ClassicStrictness).catch(onStatus([403, 404], null));
  return classic && classic.required_status_checks?.strict === true;
}

const Queued = z.object({
  mergeQueue: z.object({}).nullable(),
  object: z
    .object({
      entries: z.array(
        z.object({
          name: z.string(),
          object: z.object({ text: z.string().nullish(), isTruncated: z.boolean().optional() }).nullable(),
        }),
      ),
    })
    .nullable(),
});
const QUEUE_QUERY = repositoryQuery(
  '$branch: String!',
  `mergeQueue(branch: $branch) { id } object(expression: "HEAD:.github/workflows") {
    ... on Tree { entries { name object { ... on Blob { text isTruncated } } } } }`,
);

async function fetchQueue(api: GitHubApi, branch: string): Promise<MergeQueue | null> {
  const data = await api.query(QUEUE_QUERY, { ...api.repository, branch });
  const { mergeQueue, object: folder } = take(Queued, at(data, 'repository'));
  const workflows = (folder?.entries ?? [])
    .filter(({ name }) => /\.ya?ml$/.test(name))
    .map(({ name, object }) => ({ name, text: object?.isTruncated ? null : (object?.text ?? null) }));
  return mergeQueue && { kind: 'queue', workflows };
}

export function fetchRepoInfo(connection: Connection, id?: string): Promise<RepoInfo> {
  const { http, restPath, repoPath } = openApi(connection);
  // This is where GitHub redirects a former name.
  return http.get(id ? `${restPath}/repositories/${id}` : repoPath, RestRepository);
}
