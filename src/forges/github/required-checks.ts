import * as z from 'zod';
import type { RequiredCheck } from '../../core/evidence/evidence.ts';
import { encodePath } from '../http/client.ts';
import { unusableAnswer } from '../http/error.ts';
import { failuresIn } from './answer.ts';
import { at, Failure, type GitHubApi, take } from './api.ts';
import { fetchAllNodes } from './lists.ts';
import type { Pull } from './pull.ts';
import { branchRules } from './queries.ts';

const Rule = z.object({ type: z.string(), parameters: z.unknown() });
const RequiredStatusChecks = z.object({
  requiredStatusChecks: z.array(z.object({ context: z.string(), integrationId: z.int().nullable() })),
});
const Workflows = z.object({ workflows: z.array(z.object({ path: z.string() })) });
const ClassicNames = z.object({ requiredStatusCheckContexts: z.array(z.string()).nullable() }).nullable();
const ClassicRule = z.object({
  requiresStatusChecks: z.boolean(),
  requiredStatusCheckContexts: z.array(z.string()).nullable(),
  requiredStatusChecks: z
    .array(z.object({ context: z.string(), app: z.object({ databaseId: z.int() }).nullable() }))
    .nullable(),
});
const BranchSummary = z.object({
  protection: z.object({
    required_status_checks: z.object({
      checks: z.array(z.object({ context: z.string(), app_id: z.int().nullable() })),
    }),
  }),
});

/** The union of rulesets and classic protection. */
export async function fetchRequiredChecks(pull: Pull): Promise<RequiredCheck[]> {
  if (pull.field('baseRef') === null) throw unusableAnswer(`The base branch ${pull.change.base} is gone`);
  return (await Promise.all([fromRulesets(pull), fromClassicProtection(pull)])).flat();
}

export function required(name: string, appId: number | null | undefined): RequiredCheck {
  return appId && appId > 0 ? { name, appId } : { name };
}

async function fromRulesets(pull: Pull): Promise<RequiredCheck[]> {
  const rules = await fetchAllNodes('rules', Rule, pull.field('baseRef', 'rules'), async (page, attempt) =>
    at(await pull.reread(`baseRef { ${branchRules(page)} }`, attempt), 'baseRef', 'rules'),
  );
  return rules.flatMap(({ type, parameters }): RequiredCheck[] => {
    if (type === 'WORKFLOWS')
      return take(Workflows, parameters).workflows.map(({ path }) => ({
        name: null,
        workflow: path.split('/').at(-1),
      }));
    if (type !== 'REQUIRED_STATUS_CHECKS') return [];
    return take(RequiredStatusChecks, parameters).requiredStatusChecks.map(({ context, integrationId }) =>
      required(context, integrationId),
    );
  });
}

/**
 * Only an administrator's token sees the rule itself. Others see the names, and need a second request for the apps.
 * The names are null for an account that may bypass the rule, so with the rule refused that null proves nothing.
 */
async function fromClassicProtection(pull: Pull): Promise<RequiredCheck[]> {
  const visible = take(ClassicNames, pull.field('baseRef', 'refUpdateRule'));
  const names = visible?.requiredStatusCheckContexts ?? [];
  const rule = pull.field('baseRef', 'branchProtectionRule');
  // A private app's id is refused here, and shown in the branch's summary.
  const hidesApp = failuresIn(at(rule, 'requiredStatusChecks')).some(({ type }) => type === 'FORBIDDEN');
  if (rule !== null && !(rule instanceof Failure) && !hidesApp)
    return withNames(fromRule(take(ClassicRule, rule)), names);
  const isNoneRequired = names.length === 0 && (rule === null || (rule instanceof Failure && visible !== null));
  return isNoneRequired ? [] : withNames(await fetchClassicChecks(pull.api, pull.change.base), names);
}

function withNames(pinned: readonly RequiredCheck[], names: readonly string[]): RequiredCheck[] {
  return [...pinned, ...names.filter((name) => !pinned.some((check) => check.name === name)).map((name) => ({ name }))];
}

function fromRule(rule: z.infer<typeof ClassicRule>): RequiredCheck[] {
  const pinned = (rule.requiredStatusChecks ?? []).map(({ context, app }) => required(context, app?.databaseId));
  return rule.requiresStatusChecks ? withNames(pinned, rule.requiredStatusCheckContexts ?? []) : [];
}

export async function fetchClassicChecks(api: GitHubApi, branch: string): Promise<RequiredCheck[]> {
  const { protection } = await api.reuse(`classic checks of ${branch}`, () =>
    api.http.get(`${api.repoPath}/branches/${encodePath(branch)}`, BranchSummary),
  );
  return protection.required_status_checks.checks.map(({ context, app_id }) => required(context, app_id));
}
