// Where no rule requires checks, those on a combined commit must still not be red or running.
import type { Policy, Rule } from '../policy/policy.ts';
import { passed, type Result } from '../result.ts';
import { checks } from '../rules/checks/index.ts';

export function defaultRule({ needs }: Policy): Rule {
  const ignore = needs.usesOf(checks).flatMap((options) => options.ignore);
  const options = { require: [], ignore, 'include-optional': false };
  return { id: 'checks', requirement: { rule: checks, options }, waivers: [] };
}

/** The default rule passes when there are no checks at all. */
export function passIfAbsent(result: Result): Result {
  return result.code === 'checks-absent' ? { id: result.id, ...passed('No check is red or running.') } : result;
}
