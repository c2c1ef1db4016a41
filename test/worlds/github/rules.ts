// Branch protection and rulesets, and what they forbid.
import picomatch from 'picomatch';
import { appOf, canPush } from './accounts.ts';
import { latestRuns, latestStatuses } from './checks.ts';
import { verdictsOf } from './discussion.ts';
import { compare } from './git/graph.ts';
import {
  type BypassActor,
  type Commit,
  nextId,
  type Pull,
  type Repo,
  type RequiredCheck,
  type Rule,
  type Ruleset,
  type Token,
} from './state.ts';

const ADMIN_ROLE = 5;

/** A name, or a name pinned to an app's slug. */
export type CheckName = string | { context: string; app: string };

export type RulesetOptions = Partial<Pick<Ruleset, 'name' | 'enforcement' | 'branches' | 'rules'>> & {
  requiredChecks?: CheckName[];
  strict?: boolean;
  /** Paths of workflows that must pass. */
  workflows?: string[];
  approvals?: number;
  /** True, or parameters as REST spells them. */
  mergeQueue?: boolean | Record<string, unknown>;
  noDeletion?: boolean;
  bypass?: ('admins' | { app: string } | { team: string } | BypassActor)[];
};

export function requiredCheck(repo: Repo, name: CheckName): RequiredCheck {
  if (typeof name === 'string') return { context: name, appId: null };
  return { context: name.context, appId: appOf(repo.site, name.app).id };
}

function bypassActor({ site }: Repo, actor): BypassActor {
  if (actor === 'admins') return { actor_type: 'RepositoryRole', actor_id: ADMIN_ROLE, bypass_mode: 'always' };
  if (actor.app) return { actor_type: 'Integration', actor_id: appOf(site, actor.app).id, bypass_mode: 'always' };
  return actor.team ? { actor_type: 'Team', actor_id: site.teams.get(actor.team).id, bypass_mode: 'always' } : actor;
}

export function addRuleset(repo: Repo, options: RulesetOptions): Ruleset {
  const { requiredChecks, workflows, approvals, mergeQueue } = options;
  const parameters = {
    required_status_checks: requiredChecks && {
      strict_required_status_checks_policy: options.strict ?? false,
      do_not_enforce_on_create: false,
      required_status_checks: requiredChecks
        .map((name) => requiredCheck(repo, name))
        .map(({ context, appId }) => ({ context, integration_id: appId ?? undefined })),
    },
    workflows: workflows && {
      do_not_enforce_on_create: false,
      workflows: workflows.map((path) => ({ path, repository_id: repo.id, ref: undefined, sha: undefined })),
    },
    pull_request: approvals !== undefined && {
      required_approving_review_count: approvals,
      dismiss_stale_reviews_on_push: false,
      require_code_owner_review: false,
      require_last_push_approval: false,
      required_review_thread_resolution: false,
      allowed_merge_methods: ['merge', 'squash', 'rebase'],
    },
    merge_queue: mergeQueue && {
      check_response_timeout_minutes: 60,
      grouping_strategy: 'ALLGREEN',
      max_entries_to_build: 100,
      max_entries_to_merge: 100,
      merge_method: 'MERGE',
      min_entries_to_merge: 1,
      min_entries_to_merge_wait_minutes: 5,
      ...(mergeQueue === true ? {} : mergeQueue),
    },
  };
  const rules: Rule[] = Object.entries(parameters).flatMap(([type, given]) =>
    given ? { type, parameters: given } : [],
  );
  const ruleset: Ruleset = {
    id: nextId(repo.site),
    name: options.name ?? `Ruleset ${repo.rulesets.length + 1}`,
    enforcement: options.enforcement ?? 'active',
    branches: options.branches ?? ['~DEFAULT_BRANCH'],
    rules: [...rules, ...(options.noDeletion ? [{ type: 'deletion' }] : []), ...(options.rules ?? [])],
    bypass: (options.bypass ?? []).map((actor) => bypassActor(repo, actor)),
    createdAt: repo.clock.tick(),
  };
  repo.rulesets.push(ruleset);
  return ruleset;
}

/** The rules of the active rulesets that cover the branch. */
export function rulesOn(repo: Repo, branch: string): (Rule & { ruleset: Ruleset })[] {
  const covers = (pattern: string) =>
    picomatch.isMatch(branch, { '~DEFAULT_BRANCH': repo.defaultBranch, '~ALL': '**' }[pattern] ?? pattern);
  return repo.rulesets
    .filter((ruleset) => ruleset.enforcement === 'active' && ruleset.branches.some(covers))
    .flatMap((ruleset) => ruleset.rules.map((rule) => ({ ...rule, ruleset })));
}

export const queueRule = (repo: Repo, branch: string) =>
  rulesOn(repo, branch).find(({ type }) => type === 'merge_queue')?.parameters;

export function canBypass(repo: Repo, { bypass }: Ruleset, token?: Token): boolean {
  return bypass.some(({ actor_type, actor_id }) => {
    if (actor_type === 'Integration') return token?.app?.id === actor_id;
    if (actor_type === 'DeployKey') return false;
    if (actor_type !== 'Team') return repo.roles.get(token?.account) === 'ADMIN';
    return [...repo.site.teams.values()].some(({ id, members }) => id === actor_id && members.includes(token?.account));
  });
}

/** What classic protection and rulesets together ask of this caller. */
export function demandsOn(repo: Repo, branch: string, token?: Token) {
  const protection = repo.protections.get(branch);
  const classic = protection?.enforceAdmins || repo.roles.get(token?.account) !== 'ADMIN' ? protection : undefined;
  const rules = rulesOn(repo, branch).filter(({ ruleset }) => !canBypass(repo, ruleset, token));
  const all = (type: string) => rules.filter((rule) => rule.type === type).map((rule) => rule.parameters);
  const checks = all('required_status_checks').flatMap((each) => each.required_status_checks);
  return {
    checks: [
      ...(classic?.checks ?? []),
      ...checks.map((each) => ({ context: each.context, appId: each.integration_id })),
    ],
    strict: classic?.strict || all('required_status_checks').some((each) => each.strict_required_status_checks_policy),
    workflows: all('workflows').flatMap((each) => each.workflows.map(({ path }) => path)),
    approvals: Math.max(
      classic?.approvals ?? 0,
      ...all('pull_request').map((each) => each.required_approving_review_count),
    ),
    queue: all('merge_queue').length > 0,
    noDeletion: all('deletion').length > 0 || classic?.allowsDeletions === false,
    noForcePush: all('non_fast_forward').length > 0 || classic?.allowsForcePushes === false,
  };
}

/** GitHub's own reading, which is lax: neutral and skipped pass. */
function passes(repo: Repo, commit: Commit, { context, appId }: RequiredCheck): boolean {
  const suites = commit.suites.filter((suite) => !appId || suite.app?.id === appId);
  const run = suites.flatMap((suite) => latestRuns(suite).get(context) ?? []).at(-1);
  const status = latestStatuses(commit).find((each) => each.context.toLowerCase() === context.toLowerCase());
  const fromApp = status && (!appId || repo.site.apps.get(status.creator.login)?.id === appId);
  const results = [run && String(run.conclusion), fromApp && status.state].filter(Boolean);
  return results.length > 0 && results.every((result) => /^(success|neutral|skipped)$/i.test(result));
}

export function reviewDecision(repo: Repo, pull: Pull, token?: Token): string | null {
  const { approvals } = demandsOn(repo, pull.base, token);
  if (approvals === 0) return null;
  const states = verdictsOf(pull).flatMap(({ author, state }) => (canPush(repo, author) ? state : []));
  if (states.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
  return states.length >= approvals ? 'APPROVED' : 'REVIEW_REQUIRED';
}

export function unmetCheck(repo: Repo, base: string, commit: Commit, token?: Token): string | undefined {
  const { checks, workflows } = demandsOn(repo, base, token);
  const check = checks.find((each) => !passes(repo, commit, each));
  if (check) return `Required status check "${check.context}" is expected.`;
  const lastRun = (path: string) => commit.suites.findLast((suite) => suite.workflowRun?.workflow.path === path);
  const workflow = workflows.find((path) => lastRun(path)?.conclusion !== 'SUCCESS');
  return workflow && `Required workflow '${workflow}' is not satisfied.`;
}

export const BEHIND = 'Head branch is out of date.';

/** Why the base's rules stop this change, if they do. */
export function unmetRule(repo: Repo, pull: Pull, token?: Token): string | undefined {
  const { strict, queue, approvals } = demandsOn(repo, pull.base, token);
  if (strict && !queue && compare(repo.branches.get(pull.base), pull.head).behind.length > 0) return BEHIND;
  if ((reviewDecision(repo, pull, token) ?? 'APPROVED') !== 'APPROVED')
    return `At least ${approvals} approving review is required by reviewers with write access.`;
  return unmetCheck(repo, pull.base, pull.head, token);
}
