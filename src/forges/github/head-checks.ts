// What CI has said of a pull request's head, and when it first saw it.
import type { Check, Post, RequiredCheck, Review } from '../../core/evidence/evidence.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { checks as checksRule } from '../../core/rules/checks/index.ts';
import { hasGateName } from '../../core/rules/checks/selector.ts';
import { isReviewEvent } from '../../core/rules/checks/triggers.ts';
import { earliest, type Instant, isAfter } from '../../core/time.ts';
import { observe, once } from '../collecting.ts';
import type { OwnJob } from '../own-job.ts';
import { fetchChecks } from './checks.ts';
import { withOtherPulls } from './other-pulls.ts';
import type { Pull } from './pull.ts';
import { statusesOf, fetchStatusHistory } from './statuses.ts';
import { fetchSuites } from './suites.ts';
import { fetchPushTime } from './timeline.ts';

interface Sources {
  readonly needs: Needs;
  readonly ownJob: OwnJob | null;
  readonly requiredChecks: () => Promise<readonly RequiredCheck[]>;
  readonly reviews: () => Promise<readonly Review[]>;
  readonly comments: () => Promise<readonly Post[]>;
}

export interface HeadChecks {
  readonly checks: () => Promise<Check[]>;
  /** The earliest time at which the head is known to have existed. Null if nothing dates it. */
  readonly firstSighting: () => Promise<Instant | null>;
}

export function openHeadChecks(pull: Pull, { needs, ownJob, requiredChecks, reviews, comments }: Sources): HeadChecks {
  const { api, change } = pull;
  const suites = once(async () => fetchSuites(api, change.head, await pull.headCommit()));
  const history = once(() => fetchStatusHistory(api, change.head));

  async function checks(): Promise<Check[]> {
    const required = needs.parts.has('requiredChecks') ? await observe(requiredChecks) : null;
    const selectors = needs.usesOf(checksRule).flatMap(({ require, ignore }) => [...require, ...ignore]);
    const pinnedApps = selectors.flatMap(({ pinnedApp }) => pinnedApp ?? []);
    return fetchChecks(
      api,
      { suites: await withOtherPulls(pull, await suites()), shown: statusesOf(await pull.headCommit()), history },
      { ownJob, outputsOf: needs.outputsOf, required: required?.observed ? required.value : [], pinnedApps },
    );
  }

  async function firstSighting(): Promise<Instant | null> {
    // A suite that a review set off says nothing about when the head came.
    const started = (await suites()).filter(({ workflowRun }) => !isReviewEvent(workflowRun?.event));
    const statuses = statusesOf(await pull.headCommit());
    // Nor does the gate's own status alone, or publishing a verdict would outdate the reviews that it rests on.
    if (started.length === 0 && statuses.every(({ context }) => hasGateName(context))) return null;
    const seenAt = earliest([...started, ...statuses].map(({ createdAt }) => createdAt));
    if (seenAt === null) return null;

    const given = await observe(reviews);
    const posts: Post[] = given.observed ? given.value.filter(({ commit }) => commit === change.head) : [];
    if (started.length === 0 && needs.parts.has('comments')) posts.push(...(await comments()));
    const precedesPosts = (time: Instant | null): boolean => posts.every(({ at }) => time && isAfter(at, time));
    if (precedesPosts(seenAt)) return seenAt;
    // CI can be slower than a reviewer. The last status of a context says little about the first, or about the push.
    const firstAt = earliest([
      seenAt,
      ...(started.length > 0 ? [] : await history()).map(({ createdAt }) => createdAt),
    ]);
    if (precedesPosts(firstAt)) return firstAt;
    const push = await observe(() => fetchPushTime(pull));
    return earliest([firstAt, push.observed ? push.value : null]);
  }

  return { checks, firstSighting };
}
