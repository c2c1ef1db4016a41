import { canPush, demand, may } from '../accounts.ts';
import { rulesOn } from '../rules.ts';
import type { BypassActor, Protection, Repo, Rule, Ruleset, Token } from '../state.ts';
import { connection } from './connection.ts';
import { appView, teamView } from './people.ts';

const camelCase = (name: string) => name.replaceAll(/_(.)/g, (_, letter) => letter.toUpperCase());
const appWithId = (repo: Repo, id: number) => appView([...repo.site.apps.values()].find((app) => app.id === id));

function inCamelCase(value) {
  if (Array.isArray(value)) return value.map(inCamelCase);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [camelCase(name), inCamelCase(inner)]));
}

function ruleView(repo: Repo, { type, parameters }: Rule, ruleset: Ruleset) {
  return {
    id: `RR_${ruleset.id}_${type}`,
    type: type.toUpperCase(),
    repositoryRuleset: () => rulesetView(repo, ruleset),
    parameters: parameters && {
      ...inCamelCase(parameters),
      __typename: camelCase(`_${type}_parameters`),
      allowedMergeMethods: parameters.allowed_merge_methods?.map((method) => method.toUpperCase()),
      requiredStatusChecks: parameters.required_status_checks?.map((check) => ({
        integrationId: null,
        ...inCamelCase(check),
      })),
    },
  };
}

function bypassView(repo: Repo, { actor_type: type, actor_id: id, bypass_mode }: BypassActor) {
  const slug = [...repo.site.teams].find(([, team]) => team.id === id)?.[0];
  return {
    actor: { Integration: appWithId(repo, id), Team: teamView(repo.site, slug) }[type],
    bypassMode: bypass_mode.toUpperCase(),
    deployKey: type === 'DeployKey',
    enterpriseOwner: false,
    organizationAdmin: type === 'OrganizationAdmin',
    repositoryRoleDatabaseId: type === 'RepositoryRole' ? id : null,
    repositoryRoleName: type === 'RepositoryRole' ? { 2: 'maintain', 4: 'write', 5: 'admin' }[id] : null,
  };
}

export const refPatterns = (ruleset: Ruleset) =>
  ruleset.branches.map((name) => (name.startsWith('~') ? name : `refs/heads/${name}`));

export function rulesetView(repo: Repo, ruleset: Ruleset) {
  return {
    id: `RRS_${ruleset.id}`,
    databaseId: ruleset.id,
    name: ruleset.name,
    target: 'BRANCH',
    enforcement: ruleset.enforcement.toUpperCase(),
    createdAt: ruleset.createdAt,
    updatedAt: ruleset.createdAt,
    conditions: { refName: { include: refPatterns(ruleset), exclude: [] } },
    rules: (args) => connection(ruleset.rules, args, (rule) => ruleView(repo, rule, ruleset)),
    bypassActors: (args, token: Token) =>
      may(token, repo, 'administration') ? connection(ruleset.bypass, args, (actor) => bypassView(repo, actor)) : null,
  };
}

/** What admins and others both see of classic protection. */
function classicFields(pattern: string, protection: Protection) {
  return {
    pattern,
    allowsDeletions: protection.allowsDeletions,
    allowsForcePushes: protection.allowsForcePushes,
    blocksCreations: false,
    requiredApprovingReviewCount: protection.approvals,
    requiredStatusCheckContexts: protection.checks.map((check) => check.context),
    requiresCodeOwnerReviews: false,
    requiresConversationResolution: false,
    requiresLinearHistory: false,
  };
}

export function protectionView(repo: Repo, branch: string, protection: Protection) {
  const nobody = (args) => connection([], args, () => null);
  return {
    ...classicFields(branch, protection),
    id: `BPR_${repo.id}_${branch}`,
    isAdminEnforced: protection.enforceAdmins,
    requiredStatusChecks: protection.checks.map(({ context, appId }) => ({ context, app: appWithId(repo, appId) })),
    requiresStatusChecks: protection.checks.length > 0,
    requiresStrictStatusChecks: protection.strict,
    requiresApprovingReviews: protection.approvals > 0,
    requiresCommitSignatures: false,
    dismissesStaleReviews: false,
    requireLastPushApproval: false,
    restrictsPushes: false,
    lockBranch: false,
    pushAllowances: nobody,
    bypassForcePushAllowances: nobody,
    bypassPullRequestAllowances: nobody,
  };
}

/** A Ref's fields on what protects it. */
export function protectionFields(repo: Repo, branch: string) {
  const protection = repo.protections.get(branch);
  return {
    rules: (args) =>
      connection(rulesOn(repo, branch), args, (rule) => ruleView(repo, rule, rule.ruleset), { handled: ['orderBy'] }),
    refUpdateRule: (_, token: Token) =>
      protection && {
        ...classicFields(branch, protection),
        requiresSignatures: false,
        viewerCanPush: canPush(repo, token.account),
      },
    /** Without the right to see it, a person gets a silent null and an app an error. */
    branchProtectionRule(_, token: Token) {
      if (protection && token.app) demand(token, repo, 'administration');
      return protection && may(token, repo, 'administration') ? protectionView(repo, branch, protection) : null;
    },
  };
}
