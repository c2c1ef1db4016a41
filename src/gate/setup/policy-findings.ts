// What is wrong with the policy itself, and what it asks for that recent pull requests cannot give.
import { decide } from '../../core/decide.ts';
import type { Check, Evidence } from '../../core/evidence/evidence.ts';
import { given } from '../../core/evidence/parts.ts';
import type { Policy } from '../../core/policy/policy.ts';
import type { Grant } from '../../core/policy/schema.ts';
import { allOf, failed, type Outcome, passed, skipped, unseen } from '../../core/result.ts';
import { checks, type ChecksOptions } from '../../core/rules/checks/index.ts';
import { GATE_STATUS, type Selector } from '../../core/rules/checks/selector.ts';
import { countOf, listOf } from '../../core/text/phrases.ts';
import { type Instant, instantOf, isAfter } from '../../core/time.ts';

const NOTICE_DAYS = 14;
/** No push or approval fixes these. */
const SETUP_CODES = ['reviewer-unnamed', 'codeowners-unusable', 'approver-unconfirmed', 'protection-hidden'];

export function assessPolicy({ faults, identity, mode }: Policy): Outcome {
  if (faults.length > 0) return allOf(faults);
  if (identity.origin === 'built-in')
    return failed(
      'policy-missing',
      `The default branch has no ${identity.path}, so the built-in policy applies.`,
      'Draft one with: headlock policy init',
    );
  return passed(`${identity.path} is valid, in ${mode} mode${mode === 'shadow' ? ', which never merges' : ''}.`);
}

export function assessGrants({ grants }: Policy, now: Instant): Outcome {
  const soon = instantOf(Date.parse(now) + NOTICE_DAYS * 86_400_000);
  const assess = ({ id, until }: Grant): Outcome => {
    if (isAfter(until, soon)) return passed(`The grant ${id} lasts until ${until}.`);
    return isAfter(until, now)
      ? failed('grant-expiring', `The grant ${id} ends at ${until}, within ${NOTICE_DAYS} days.`, 'Renew it in time.')
      : failed('grant-expired', `The grant ${id} ended at ${until}.`, 'Renew it, or remove it.');
  };
  return grants.length > 0 ? allOf(grants.map(assess)) : skipped('There is no grant, so nothing merges unattended.');
}

/** The checks that the policy requires of every pull request. */
export function alwaysRequired({ rules }: Policy): Selector[] {
  return rules.flatMap(({ when, requirement: { rule, options } }) =>
    !when && rule.kind === checks.kind ? (options as ChecksOptions).require : [],
  );
}

function leavesOf(outcome: Outcome): Outcome[] {
  return outcome.children?.flatMap(leavesOf) ?? [outcome];
}

/** One pull request may be too large to read, or be moving. Only what fails on all of them is the set-up's fault. */
export function assessAccess(policy: Policy, changes: readonly Evidence[]): Outcome {
  const [first] = changes;
  const unreadable = [...policy.needs.parts].filter((part) => changes.every((change) => !change[part].observed));
  const teams = changes.flatMap(({ teams }) => (teams.observed ? teams.value : []));
  const problems = [
    ...(first && unreadable.length > 0 ? leavesOf(given(first, unreadable, () => passed(''))) : []),
    ...teams.flatMap(({ name, members }) => (members.observed ? [] : unseen(`the members of ${name}`, members))),
  ].map((problem) => ({ ...problem, next: 'Give the read token access to it, or every pull request will hold.' }));
  const reasons = changes.map((change) => decide(policy, change, change.readAt).results.flatMap(leavesOf));
  const isUnseenOnAll = ({ code, message }: Outcome): boolean =>
    code === 'evidence-unobserved' && reasons.every((each) => each.some((other) => other.message === message));
  const stuck = reasons.flat().filter((reason) => SETUP_CODES.includes(reason.code) || isUnseenOnAll(reason));
  const distinct = [...new Map([...stuck, ...problems].map((outcome) => [outcome.message, outcome])).values()];
  return distinct.length > 0
    ? allOf(distinct)
    : passed(`The read token can read what the policy needs, tried on ${countOf(changes.length, 'pull request')}.`);
}

export function assessRequiredChecks(required: readonly Selector[], runs: readonly Check[]): Outcome {
  if (required.length === 0) return skipped('No check is required by name.');
  const silent = new Set(required.filter(({ selects }) => !runs.some(selects)).map(({ label }) => label));
  return silent.size === 0
    ? passed('Every required check has reported on a recent pull request.')
    : failed(
        'check-never-reports',
        `Required, but on no recent pull request: ${listOf([...silent])}.`,
        'Correct its name or app, or its trigger. Until then every pull request waits.',
      );
}

export function assessPublishing(runs: readonly Check[]): Outcome {
  // GitLab lists a status check that nobody has answered as pending.
  const isAnswered = ({ startedAt, state }: Check): boolean => startedAt !== null || state !== 'running';
  return runs.some((run) => run.own && run.name.toLowerCase() === GATE_STATUS && isAnswered(run))
    ? passed(`The status ${GATE_STATUS} is on a recent pull request.`)
    : failed(
        'gate-silent',
        `No recent pull request has the status ${GATE_STATUS}. Where it is required, nothing can merge.`,
        'Run "headlock check --publish" in CI, or "headlock serve", with a token that can set commit statuses.',
      );
}
