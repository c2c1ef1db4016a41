// What the checks on a group's own commit must show.
import { decide } from '../decide.ts';
import type { Check, Evidence } from '../evidence/evidence.ts';
import { observed, type Part } from '../evidence/part.ts';
import type { Policy, Rule } from '../policy/policy.ts';
import { type Result, mostSevereFirst } from '../result.ts';
import { latestRuns } from '../rules/checks/latest-runs.ts';
import { type Context, flatten, type Requirement, requiresChecks } from '../rules/rule.ts';
import { shortSha } from '../text/phrases.ts';
import { defaultRule, passIfAbsent } from './default-rule.ts';
import { cumulativeFiles, type Group } from './group.ts';

/**
 * CI may skip a job because of the last pull request's paths. So a check that is red or running earlier in the queue
 * counts until it succeeds on the group's commit.
 */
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

/** Each pull request's rules that read checks, judged again as their kinds' `onCombinedCommit` says. */
export function combinedResults(group: Group): Result[] {
  const { head, members } = group;
  const [combined, files] = [combinedChecks(group), observed(cumulativeFiles(group))];
  const onGroup = (context: Context): Context => ({
    ...context,
    change: { ...context.change, head },
    evidence: { ...context.evidence, checks: combined },
  });
  const resultsOf = (policy: Policy, rules: readonly Rule[], evidence: Evidence): Result[] => {
    const moved = rules.map((rule) => ({ ...rule, requirement: movedTo(onGroup, rule.requirement) }));
    return decide({ ...policy, rules: moved }, evidence, evidence.readAt).results.filter(
      ({ id, status, code }) =>
        status !== 'skipped' && code !== 'no-rule-applies' && rules.some((rule) => rule.id === id),
    );
  };
  const results = members.flatMap(({ policy, evidence }) => {
    const rules = policy.rules.filter(({ requirement }) => flatten(requirement).some(readsChecks));
    const onDiff = rules.filter(({ requirement }) => flatten(requirement).every(coversCombinedDiff));
    return [...resultsOf(policy, rules, evidence), ...resultsOf(policy, onDiff, { ...evidence, files })];
  });
  const last = members.at(-1);
  const isBinding = ({ id }: Result): boolean =>
    last?.policy.rules.some((rule) => rule.id === id && requiresChecks(rule.requirement)) ?? false;
  if (last && !results.some(isBinding))
    results.push(...resultsOf(last.policy, [defaultRule(last.policy)], last.evidence).map(passIfAbsent));
  const mostSevereOfEach = new Map(
    mostSevereFirst(results)
      .toReversed()
      .map((result) => [result.id, result]),
  );
  return [...mostSevereOfEach.values()].map((result) => ({ ...result, id: `group ${result.id}` }));
}

function readsChecks({ rule, options }: Requirement): boolean {
  return rule.onCombinedCommit(options)?.assess !== undefined;
}

function coversCombinedDiff({ rule, options }: Requirement): boolean {
  return rule.onCombinedCommit(options)?.coversCombinedDiff ?? false;
}

/** The requirement, with all in it that reads checks assessed on the combined commit. */
function movedTo(combined: (own: Context) => Context, { rule, options }: Requirement): Requirement {
  const nested = rule.demands?.(options).nested;
  if (nested) return { rule, options: nested.map((each) => movedTo(combined, each)) };
  const assess = rule.onCombinedCommit(options)?.assess;
  if (!assess) return { rule, options };
  return { rule: { ...rule, needs: [], assess: (_options, _facts, own) => assess(own, combined(own)) }, options };
}
