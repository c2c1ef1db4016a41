// What a run proves, by who ran it and what started it.
import type { Check } from '../../evidence/evidence.ts';
import { isReviewerApp } from '../../reviewers/index.ts';
import { hasGateName, type Selector } from './selector.ts';

/** Whoever starts such a run picks its inputs, or it tests another commit. GitHub lets none meet a required check. */
const ON_DEMAND = new Set(['workflow_dispatch', 'repository_dispatch', 'workflow_run', 'issue_comment']);
const REVIEW_EVENTS = new Set(['pull_request_review', 'pull_request_review_comment']);
/** These run scanners, labelers and the like, and succeed though CI never started. */
const CHORES = new Set([
  ...ON_DEMAND,
  ...REVIEW_EVENTS,
  ...'dynamic pull_request_target check_run check_suite status create issues'.split(' '),
  // These run on a default branch, which is the head of a pull request from a fork's, or into a release.
  ...'schedule label milestone discussion discussion_comment delete fork watch gollum page_build public'.split(' '),
  ...'release registry_package branch_protection_rule'.split(' '),
]);
/** It reports the results of code scanning's `dynamic` runs. */
const CODE_SCANNING = 'github-advanced-security';

export function isReviewEvent(event: string | null | undefined): boolean {
  return REVIEW_EVENTS.has(event ?? '');
}

/** A bot's review leaves each workflow on a review event like this, and nobody is expected to approve it. */
export function isParked({ awaitingApproval, wholeSuite, event }: Check): boolean {
  return Boolean(awaitingApproval && wholeSuite) && isReviewEvent(event);
}

/** Whether its success shows that the head was tested. A review bot's check turns green whatever it found. */
export function isCi({ name, app, appUnknown, event, workflow }: Check, agents: ReadonlyMap<string, unknown>): boolean {
  const isByAgent = isReviewerApp(app) || (workflow === null && agents.has(app.toLowerCase()));
  return !appUnknown && !CHORES.has(event ?? '') && !isByAgent && app !== CODE_SCANNING && !hasGateName(name);
}

/** Whether this run is one that can satisfy the requirement. */
export function meets(check: Check, { selects, pinsEvent }: Selector): boolean {
  return selects(check) && (pinsEvent === true || !ON_DEMAND.has(check.event ?? ''));
}
