import * as z from 'zod';
import type { Protection } from '../../core/evidence/evidence.ts';
import { boundStatus, GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { encodePath } from '../http/client.ts';
import { onStatus } from '../http/error.ts';
import type { GitHubApi } from './api.ts';
import { fetchAllItems } from './lists.ts';

const Rule = z.object({
  type: z.string(),
  ruleset_id: z.int(),
  parameters: z.object({ required_status_checks: z.array(z.object({ context: z.string() })).optional() }).nullish(),
});
/** GitHub leaves `bypass_actors` out for a token that cannot edit the ruleset. */
const Ruleset = z.object({
  name: z.string(),
  bypass_actors: z.array(z.object({ actor_type: z.string(), actor_id: z.int().nullish() })).optional(),
});
const Summary = z.object({
  protection: z.object({
    enabled: z.boolean(),
    required_status_checks: z.object({ contexts: z.array(z.string()) }).optional(),
  }),
});
const Toggle = z.object({ enabled: z.boolean() });
const Named = z.array(z.object({ login: z.string().optional(), slug: z.string().optional() }));
const Classic = z.object({
  enforce_admins: Toggle,
  allow_deletions: Toggle,
  required_pull_request_reviews: z
    .object({ bypass_pull_request_allowances: z.record(z.string(), Named).optional() })
    .optional(),
});

/** GitHub's own roles. Other ids are an organisation's custom ones. */
const ROLES: Readonly<Record<number, string>> = { 2: 'maintainers', 4: 'every writer', 5: 'administrators' };
const ACTORS: Readonly<Record<string, string>> = {
  OrganizationAdmin: "the organisation's owners",
  EnterpriseOwner: "the enterprise's owners",
  DeployKey: 'deploy keys',
};
const NUMBERED_ACTORS: Readonly<Record<string, string>> = { RepositoryRole: 'custom role', Integration: 'app' };

/** What rulesets and classic protection guarantee together. */
export async function fetchProtection(api: GitHubApi, branch: string): Promise<Protection> {
  const branchPath = `${api.repoPath}/branches/${encodePath(branch)}`;
  const [rules, { protection: summary }] = await Promise.all([
    fetchAllItems(api, `${api.repoPath}/rules/branches/${encodePath(branch)}`, z.array(Rule)),
    api.http.get(branchPath, Summary),
  ]);
  const hidden = onStatus([403, 404], null);
  const [classic, rulesets] = await Promise.all([
    summary.enabled ? api.http.get(`${branchPath}/protection`, Classic).catch(hidden) : undefined,
    Promise.all(
      [...new Set(rules.map((rule) => rule.ruleset_id))].map((id) =>
        api.http.get(`${api.repoPath}/rulesets/${id}`, Ruleset).catch(hidden),
      ),
    ),
  ]);
  const hasRule = (...types: string[]): boolean => rules.some(({ type }) => types.includes(type));
  const requiredNames = [
    ...rules.flatMap(({ parameters }) => parameters?.required_status_checks?.map(({ context }) => context) ?? []),
    ...(summary.required_status_checks?.contexts ?? []),
  ];
  const byClassic = (holds: (rule: z.infer<typeof Classic>) => boolean): boolean | null =>
    classic === null ? null : classic !== undefined && holds(classic);
  const bypassers = [
    classic === undefined ? [] : classic && classicBypassers(classic),
    ...rulesets.map(rulesetBypassers),
  ];
  const visible = bypassers.flatMap((names) => names ?? []);
  return {
    protected: summary.enabled || rules.length > 0,
    directPushBlocked:
      hasRule('pull_request', 'merge_queue', 'update') ||
      byClassic((rule) => rule.required_pull_request_reviews !== undefined),
    deletionBlocked: hasRule('deletion') || byClassic((rule) => !rule.allow_deletions.enabled),
    gateRequired: requiredNames.some((name) => name.toLowerCase() === GATE_STATUS || name === boundStatus(branch)),
    bypassers: visible.length === 0 && bypassers.includes(null) ? null : visible,
  };
}

function classicBypassers({ enforce_admins, required_pull_request_reviews }: z.infer<typeof Classic>): string[] {
  const allowed = Object.values(required_pull_request_reviews?.bypass_pull_request_allowances ?? {}).flat();
  return [
    ...(enforce_admins.enabled ? [] : ['administrators']),
    ...allowed.map(({ login, slug }) => login ?? slug ?? 'an account'),
  ];
}

function rulesetBypassers(ruleset: z.infer<typeof Ruleset> | null): string[] | null {
  return (
    ruleset?.bypass_actors?.map(
      (actor) => `${actorName(actor.actor_type, actor.actor_id ?? 0)} (ruleset ${ruleset.name})`,
    ) ?? null
  );
}

function actorName(type: string, id: number): string {
  const name = type === 'RepositoryRole' ? ROLES[id] : ACTORS[type];
  return name ?? `the ${NUMBERED_ACTORS[type] ?? type.toLowerCase()} with id ${id}`;
}
