import { demand, may } from '../accounts.ts';
import { refPatterns } from '../graphql/rules.ts';
import { canBypass, rulesOn } from '../rules.ts';
import type { Protection, Repo, Ruleset } from '../state.ts';
import { notFound, paged, type Routes } from './call.ts';
import { commitJson } from './git.ts';

function checksJson(protection?: Protection) {
  const checks = protection?.checks ?? [];
  return {
    contexts: checks.map(({ context }) => context),
    checks: checks.map(({ context, appId }) => ({ context, app_id: appId })),
  };
}

/** `protected` counts rulesets too, but the summary is of classic protection alone. */
function branchJson(repo: Repo, name: string) {
  const protection = repo.protections.get(name);
  const level = protection?.enforceAdmins ? 'everyone' : 'non_admins';
  const required_status_checks = {
    enforcement_level: protection?.checks.length ? level : 'off',
    ...checksJson(protection),
  };
  return {
    name,
    commit: commitJson(repo, repo.branches.get(name) ?? notFound('Branch not found')),
    protected: protection !== undefined || rulesOn(repo, name).length > 0,
    protection: { enabled: protection !== undefined, required_status_checks },
  };
}

function rulesetJson(repo: Repo, { id, name, enforcement, createdAt }: Ruleset) {
  const source = { source_type: 'Repository', source: `${repo.owner}/${repo.name}` };
  return { id, name, target: 'branch', ...source, enforcement, created_at: createdAt, updated_at: createdAt };
}

export const ruleRoutes: Routes = {
  'GET /branches'(call) {
    demand(call.token, call.repo, 'contents');
    return paged(call, [...call.repo.branches.keys()].sort(), (name) => branchJson(call.repo, name));
  },
  'GET /branches/*name/protection'({ repo, token }, name) {
    demand(token, repo, 'administration');
    const protection =
      repo.protections.get(name) ?? notFound(repo.branches.has(name) ? 'Branch not protected' : 'Branch not found');
    const { checks, strict, approvals } = protection;
    const reviews = {
      required_approving_review_count: approvals,
      dismiss_stale_reviews: false,
      require_code_owner_reviews: false,
    };
    return {
      required_status_checks: checks.length > 0 ? { strict, ...checksJson(protection) } : undefined,
      required_pull_request_reviews: approvals > 0 ? reviews : undefined,
      enforce_admins: { enabled: protection.enforceAdmins },
      allow_deletions: { enabled: protection.allowsDeletions },
      allow_force_pushes: { enabled: protection.allowsForcePushes },
    };
  },
  'GET /branches/*name'({ repo, token }, name) {
    demand(token, repo, 'contents');
    return branchJson(repo, name);
  },
  'GET /rules/branches/*name'(call, name) {
    const source = { ruleset_source_type: 'Repository', ruleset_source: `${call.repo.owner}/${call.repo.name}` };
    return paged(call, rulesOn(call.repo, name), ({ ruleset, ...rule }) => ({
      ...rule,
      ...source,
      ruleset_id: ruleset.id,
    }));
  },
  'GET /rulesets': (call) => paged(call, call.repo.rulesets, (ruleset) => rulesetJson(call.repo, ruleset)),
  /** `bypass_actors` is left out for those who cannot edit the ruleset. */
  'GET /rulesets/(\\d+)'({ repo, token }, id) {
    const ruleset = repo.rulesets.find((each) => each.id === Number(id)) ?? notFound();
    return {
      ...rulesetJson(repo, ruleset),
      conditions: { ref_name: { include: refPatterns(ruleset), exclude: [] } },
      rules: ruleset.rules,
      bypass_actors: may(token, repo, 'administration', 'write') ? ruleset.bypass : undefined,
      current_user_can_bypass: canBypass(repo, ruleset, token) ? 'always' : 'never',
    };
  },
};
