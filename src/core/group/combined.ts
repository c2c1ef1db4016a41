// What the checks on a group's own commit must show.
import { decide } from '../decide.ts';
import type { Check, Evidence } from '../evidence/evidence.ts';
import { observed, type Part } from '../evidence/part.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import { type Outcome, passed, pending, type Result, weightiestFirst } from '../result.ts';
import { checks } from '../rules/checks/index.ts';
import { latestRuns } from '../rules/checks/latest-runs.ts';
import { expr } from '../rules/expr/index.ts';
import { assess, type Context, flatten, type Requirement } from '../rules/rule.ts';
import { shortSha } from '../text/phrases.ts';
import { cumulativeFiles, type Group } from './group.ts';

/** CI may skip a job by the last change's paths. What is red or running ahead counts until it succeeds on the group. */
function combinedChecks({ members }: Group): Part<readonly Check[]> {
  const counted: Check[] = [];
  const proven = new Set<string>();
  const nameOf = ({ app, workflow, name }: Check): string => JSON.stringify([app, workflow, name]);
  for (const [behind, { commit, checks: part }] of members.toReversed().entries()) {
    if (!part.observed) return part;
    const latest = latestRuns(part.value).map(({ check }) => check);
    const open = latest.filter((check) => ['failure', 'running'].includes(check.state) && !proven.has(nameOf(check)));
    const ahead = (check: Check): Check => ({
      ...check,
      event: commit,
      detail: `${check.detail} on ${shortSha(commit)}, ahead in the queue`,
    });
    counted.push(...(behind === 0 ? part.value : open.map(ahead)));
    for (const check of latest) if (check.state === 'success') proven.add(nameOf(check));
  }
  return observed(counted);
}

const kindsIn = ({ requirement }: Rule): string[] => flatten(requirement).map(({ rule }) => rule.kind);
const PATHS_AND_CHECKS = new Set(['checks', 'change', 'any', 'all']);

/**
 * Each change's rules about checks, with the group's checks in place of its head's. Those that speak only of paths and
 * checks also meet the cumulative diff. Approvals do not: nobody approves the change that is queued ahead.
 */
export function combinedResults(group: Group): Result[] {
  const { head, members } = group;
  const [combined, files] = [combinedChecks(group), observed(cumulativeFiles(group))];
  const onGroup = (context: Context): Context => ({
    ...context,
    change: { ...context.change, head },
    evidence: { ...context.evidence, checks: combined },
  });
  const resultsOf = (policy: Policy, rules: readonly Rule[], evidence: Evidence): Result[] => {
    const moved = rules.map((rule) => ({ ...rule, requirement: withChecksIn(onGroup, rule.requirement) }));
    return decide({ ...policy, rules: moved }, evidence, evidence.readAt).results.filter(
      ({ id, status, code }) =>
        status !== 'skipped' && code !== 'no-rule-applies' && rules.some((rule) => rule.id === id),
    );
  };
  const results = members.flatMap(({ policy, evidence }) => {
    const rules = policy.rules.filter(({ requirement }) => flatten(requirement).some(isAboutChecks));
    const plain = rules.filter((rule) => kindsIn(rule).every((kind) => PATHS_AND_CHECKS.has(kind)));
    return [...resultsOf(policy, rules, evidence), ...resultsOf(policy, plain, { ...evidence, files })];
  });
  const last = members.at(-1);
  const isBinding = ({ id }: Result): boolean =>
    last?.policy.rules.some((rule) => rule.id === id && insistsOnChecks(rule.requirement)) ?? false;
  if (last && !results.some(isBinding))
    results.push(...resultsOf(last.policy, [anyChecks(last.policy)], last.evidence).map(unlessAbsent));
  const weightiestOfEach = new Map(
    weightiestFirst(results)
      .toReversed()
      .map((result) => [result.id, result]),
  );
  return [...weightiestOfEach.values()].map((result) => ({ ...result, id: `group ${result.id}` }));
}

function isAboutChecks({ rule, options }: Requirement): boolean {
  return (
    rule.kind === checks.kind || (rule.kind === expr.kind && Boolean(rule.demands?.(options).parts?.includes('checks')))
  );
}

function insistsOnChecks({ rule, options }: Requirement): boolean {
  const nested = rule.demands?.(options).nested ?? [];
  return rule.kind === 'any'
    ? nested.every(insistsOnChecks)
    : rule.kind === checks.kind || nested.some(insistsOnChecks);
}

/** Where no rule insists on checks, the group's must still not be red or running. */
function anyChecks({ needs }: Policy): Rule {
  const ignore = needs.usesOf(checks).flatMap((options) => options.ignore);
  const options = { require: [], ignore, 'include-optional': false };
  return { id: 'checks', requirement: { rule: checks, options }, waivers: [] };
}

function unlessAbsent(result: Result): Result {
  return result.code === 'checks-absent' ? { id: result.id, ...passed('No check is red or running.') } : result;
}

/** The requirement, with all in it that is about checks assessed in another context. A queue keeps its own deadline. */
function withChecksIn(other: (context: Context) => Context, { rule, options }: Requirement): Requirement {
  const nested = rule.demands?.(options).nested;
  if (nested) return { rule, options: nested.map((each) => withChecksIn(other, each)) };
  if (!isAboutChecks({ rule, options })) return { rule, options };
  const timeless = { rule, options: { ...(options as object), deadline: undefined } };
  const assessOther = (context: Context): Outcome =>
    rule.kind === checks.kind
      ? assess(timeless, other(context))
      : awaited(assess({ rule, options }, { ...context, evidence: other(context).evidence }));
  return { rule: { ...rule, needs: [], assess: (_options, _facts, context) => assessOther(context) }, options };
}

/** An expression cannot tell a check that is yet to start from one that never will. */
function awaited(outcome: Outcome): Outcome {
  return outcome.status === 'failed'
    ? pending(
        outcome.code,
        `With the group's checks: ${outcome.message}`,
        "Wait for CI. It must also run on the merge queue's commits.",
      )
    : outcome;
}
