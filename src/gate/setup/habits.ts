// Which checks and reviewers a repository's latest pull requests have in common.
import { decide } from '../../core/decide.ts';
import type { Check, RequiredCheck } from '../../core/evidence/evidence.ts';
import { undeclaredUses } from '../../core/policy/parameters.ts';
import type { Policy } from '../../core/policy/policy.ts';
import { fileSource } from '../../core/policy/source.ts';
import { isReviewerApp, REVIEWERS } from '../../core/reviewers/index.ts';
import { latestRuns } from '../../core/rules/checks/latest-runs.ts';
import { forgeSelectors, GATE_STATUS, Selector } from '../../core/rules/checks/selector.ts';
import { isAfter } from '../../core/time.ts';
import type { SetupFacts } from '../../forges/provider.ts';
import { loadPolicy } from '../policy/load.ts';
import type { SampledPullRequest } from './repository.ts';

/** An entry of `require`. */
export interface CheckPin {
  readonly name: string;
  readonly app?: string | number;
  readonly workflow?: string;
}

export interface UsualCheck {
  readonly pin: CheckPin;
  /** Whether the forge requires it by name, and from one app. Neither: it merely passed on every pull request. */
  readonly required: boolean;
  readonly appRequired: boolean;
}

export interface UsualReviewer {
  readonly name: string;
  /** Set where only a login suggests the reviewer, and anyone could have registered that. */
  readonly account?: string;
  readonly changes: number;
}

const SILENT = ['review-missing', 'reviewer-unnamed', 'evidence-unobserved'];

/** It needs the checks and every known reviewer's posts, and its results tell who spoke. */
export function probePolicy(): Promise<Policy> {
  const rules = [{ id: 'ci', checks: {} }, ...REVIEWERS.map(({ name }) => ({ id: name, review: { by: name } }))];
  return loadPolicy(fileSource('probe', JSON.stringify({ version: 1, rules })));
}

/** Each distinct item with the number of lists that hold it, the commonest first. */
function tally<T>(lists: readonly (readonly T[])[], keyOf: (item: T) => string): { item: T; count: number }[] {
  const counts = new Map<string, { item: T; count: number }>();
  for (const list of lists) {
    for (const [key, item] of new Map(list.map((each) => [keyOf(each), each])))
      counts.set(key, { item, count: (counts.get(key)?.count ?? 0) + 1 });
  }
  return [...counts].toSorted(([a, x], [b, y]) => y.count - x.count || (a < b ? -1 : 1)).map(([, counted]) => counted);
}

/** A check that starts on a merge, or that runs the gate, would wait for the verdict that requires it. */
function successesOf({ evidence: { checks }, mergedAt }: SampledPullRequest): Check[] {
  const isCi = ({ name, workflow, app, own, startedAt }: Check): boolean =>
    !own &&
    !`${name} ${workflow}`.toLowerCase().includes(GATE_STATUS) &&
    !isReviewerApp(app) &&
    !(mergedAt && startedAt && isAfter(startedAt, mergedAt));
  return latestRuns(checks.observed ? checks.value.filter(isCi) : [])
    .map(({ check }) => check)
    .filter(({ state }) => state === 'success');
}

/** A workflow is pinned only by a file, which stays the same between pull requests. */
function pinOf({ name, app, workflow }: Check, forge: SetupFacts): CheckPin {
  return { name, app, ...(forge.namesWorkflowFiles && workflow && /\.ya?ml$/.test(workflow) && { workflow }) };
}

/** False where a policy would read the entry as something else: a glob, a parameter or a trimmed name. */
export function isWritable(pin: CheckPin): boolean {
  const texts = Object.values(pin).map(String);
  return (
    Selector.safeParse(pin).success &&
    undeclaredUses(pin, new Map()).length === 0 &&
    texts.every((text) => text === text.trim() && !text.includes('*'))
  );
}

/** Those that the forge requires come first. Of several sources of one name, the commonest counts. */
export function usualChecks(
  samples: readonly SampledPullRequest[],
  required: readonly RequiredCheck[],
  forge: SetupFacts,
): UsualCheck[] {
  const seen = tally(samples.map(successesOf), (check) => JSON.stringify(pinOf(check, forge)));
  const ofForge = required.flatMap((demand): UsualCheck[] => {
    const { name, glob, appId } = demand;
    const [selector] = forgeSelectors([demand], []);
    const runs = seen.filter(({ item }) => selector?.selects(item)).map(({ item }) => pinOf(item, forge));
    const unseen = selector && name && !(glob && /[*?[{]/.test(name)) ? [{ name, ...(appId && { app: appId }) }] : [];
    return [...runs, ...unseen].map((pin) => ({ pin, required: true, appRequired: appId !== undefined }));
  });
  const habitual = seen
    .filter(({ count }) => count === samples.length)
    .map(({ item }) => ({ pin: pinOf(item, forge), required: false, appRequired: false }));
  const byName = new Map<string, UsualCheck>();
  for (const check of [...ofForge, ...habitual]) {
    const key = check.pin.name.toLowerCase();
    if (!byName.has(key)) byName.set(key, check);
  }
  return [...byName.values()];
}

function reviewersOf({ evidence }: SampledPullRequest, probe: Policy): Omit<UsualReviewer, 'changes'>[] {
  const { results } = decide(probe, evidence, evidence.readAt);
  const posts = [evidence.reviews, evidence.comments].flatMap((part) => (part.observed ? [...part.value] : []));
  return REVIEWERS.flatMap(({ name, bot }) => {
    const code = results.find(({ id }) => id === name)?.code;
    if (code === 'reviewer-unsupported') return [];
    if (code && !SILENT.includes(code)) return { name };
    // Where the reviewer has a fixed account, a person who shares its name is not it.
    const candidates = posts.filter(
      ({ author }) => author.bot || isReviewerApp(author.login) || code === 'reviewer-unnamed',
    );
    const namesake = candidates.find(
      ({ author }) => author.id !== bot?.id && author.login.toLowerCase().includes(name),
    );
    return namesake ? { name, account: namesake.author.login } : [];
  });
}

/**
 * The known reviewer that spoke on most of the pull requests, if one did on at least half. A proven one comes first.
 */
export function usualReviewer(samples: readonly SampledPullRequest[], probe: Policy): UsualReviewer | undefined {
  const spoken = samples.map((sample) => reviewersOf(sample, probe));
  const usual = tally(spoken, ({ name, account }) => `${name} ${account}`)
    .filter(({ count }) => count * 2 >= samples.length)
    .map(({ item, count }) => ({ ...item, changes: count }));
  return usual.find(({ account }) => account === undefined) ?? usual[0];
}
