// The queue's next step for one base branch. It keeps no memory: all that it knows is in the view.

/**
 * - `batch`: the base with some pull requests.
 * - `retry`: the second try of one that failed alone, so that a flaky check takes nobody out.
 * - `base`: the base alone, to tell whether it is red by itself.
 * - `unfinished`: the base alone, where a landing stopped half way.
 */
export const RUN_KINDS = ['batch', 'retry', 'base', 'unfinished'] as const;
export type RunKind = (typeof RUN_KINDS)[number];

/** One combined commit that CI was given. */
export interface Run {
  readonly kind: RunKind;
  /** One that timed out is red. */
  readonly state: 'running' | 'green' | 'red';
  /** The pull requests that, merged in this order, turn today's base into the tested tree. Null if none do. */
  readonly adds: readonly number[] | null;
  /** For a retry: its pull request, while that is ready at the same head. */
  readonly suspect?: number;
  /** The writer began to land it, and can no longer finish. */
  readonly isAbandoned?: boolean;
  /** So old that its failure is worth another try. */
  readonly isExpired?: boolean;
}

export interface QueueView<R extends Run> {
  /** The ready pull requests that merge cleanly in this order. */
  readonly line: readonly number[];
  readonly runs: readonly R[];
  readonly parallel: number;
}

export interface NewRun {
  readonly kind: RunKind;
  readonly pulls: readonly number[];
}

export type Step<R extends Run> =
  | { readonly act: 'land' | 'evict' | 'alarm'; readonly run: R }
  /** Both at once, or neither. With both empty, there is nothing to do but wait. */
  | { readonly act: 'test'; readonly start: readonly NewRun[]; readonly drop: readonly R[] };

/** Higher priority first. Within one, those under test keep their places, so that a newcomer spoils no run. */
export function lineUp(ready: readonly { number: number; priority: number }[], runs: readonly Run[]): number[] {
  const suspects = runs.filter(isUnderSuspicion).map(({ suspect }) => suspect);
  const placed = longestFirst(runs.filter(({ kind }) => kind === 'batch'))[0]?.adds ?? [];
  const placeOf = (number: number): number => (placed.includes(number) ? placed.indexOf(number) : placed.length);
  return ready
    .filter(({ number }) => !suspects.includes(number))
    .toSorted((a, b) => b.priority - a.priority || placeOf(a.number) - placeOf(b.number) || a.number - b.number)
    .map(({ number }) => number);
}

export function planStep<R extends Run>(view: QueueView<R>): Step<R> {
  const { runs } = view;
  const abandoned = runs.filter(({ isAbandoned }) => isAbandoned);
  if (abandoned.length > 0) return { act: 'test', start: [{ kind: 'unfinished', pulls: [] }], drop: abandoned };
  const unproven = runs.find(({ kind, state }) => kind === 'unfinished' && state !== 'green');
  if (unproven)
    return unproven.state === 'red' ? { act: 'alarm', run: unproven } : { act: 'test', start: [], drop: [] };

  const green = longestFirst(runs).find(({ state, adds }) => state === 'green' && adds?.length);
  if (green) return { act: 'land', run: green };
  const culprit = runs.find((run) => isUnderSuspicion(run) && run.state === 'red');
  if (culprit) return { act: 'evict', run: culprit };

  const retries = runs.filter(isUnderSuspicion);
  const { keep, start } = planTests({ ...view, parallel: view.parallel - retries.length });
  return { act: 'test', start, drop: runs.filter((run) => !keep.includes(run) && !retries.includes(run)) };
}

/** The run that tells whether the base is green by itself. */
export function baseRunOf<R extends Run>(runs: readonly R[]): R | undefined {
  const own = runs.filter(({ adds }) => adds?.length === 0);
  return own.find(({ state }) => state === 'green') ?? own.find(({ state }) => state === 'red') ?? own[0];
}

interface Tests<R> {
  readonly keep: readonly R[];
  readonly start: readonly NewRun[];
}

function planTests<R extends Run>(view: QueueView<R>): Tests<R> {
  const { line, runs, parallel } = view;
  if (line.length === 0) return { keep: [], start: [] };
  const base = baseRunOf(runs);
  if (base?.state === 'red') return seekFix(view, base);

  const prefixes = longestFirst(runs).filter(
    ({ kind, adds }) => kind === 'batch' && adds?.length && adds.every((number, place) => line[place] === number),
  );
  const red = prefixes.findLast(({ state }) => state === 'red');
  const running = prefixes.filter((run) => run.state === 'running' && (!red || sizeOf(run) < sizeOf(red)));
  const keep = [base, red, ...running].filter((run) => run !== undefined);
  const free = parallel - keep.filter(({ state }) => state === 'running').length;
  const batches = (sizes: number[]): NewRun[] => sizes.map((size) => ({ kind: 'batch', pulls: line.slice(0, size) }));

  if (!red) return { keep, start: batches(spread(running[0] ? sizeOf(running[0]) : 0, line.length, free)) };
  if (running.length > 0 || free < 1) return { keep, start: [] };
  if (sizeOf(red) === 1 && base?.state === 'green')
    return { keep: [base], start: [{ kind: 'retry', pulls: line.slice(0, 1) }] };
  const start = batches(spread(0, sizeOf(red), free + 1).slice(0, -1));
  // The first in line may be the culprit, and is not blamed before the base is known to be green.
  return { keep, start: !base && start.length < free ? [...start, { kind: 'base', pulls: [] }] : start };
}

/** On a red base a failure blames nobody. The whole line is tried, and each pull request alone, as any may be the fix. */
function seekFix<R extends Run>({ line, runs, parallel }: QueueView<R>, base: R): Tests<R> {
  if (base.isExpired) return { keep: [], start: [] };
  const wanted = [...(line.length > 1 ? [line] : []), ...line.map((number) => [number])];
  const runOf = (pulls: readonly number[]): R | undefined =>
    runs.find(({ kind, adds }) => kind === 'batch' && adds?.join() === pulls.join());
  const keep = wanted.flatMap((pulls) => runOf(pulls) ?? []);
  const free = Math.max(parallel - keep.filter(({ state }) => state === 'running').length, 0);
  const untried = wanted.filter((pulls) => !runOf(pulls));
  return { keep: [base, ...keep], start: untried.slice(0, free).map((pulls) => ({ kind: 'batch', pulls })) };
}

/** Up to `count` whole numbers, evenly spaced after `from`. The last is `to`. */
function spread(from: number, to: number, count: number): number[] {
  const length = Math.max(Math.min(count, to - from), 0);
  return Array.from({ length }, (_, index) => from + Math.round(((to - from) * (index + 1)) / length));
}

function isUnderSuspicion({ suspect, state }: Run): boolean {
  return suspect !== undefined && state !== 'green';
}

function sizeOf({ adds }: Run): number {
  return adds?.length ?? 0;
}

function longestFirst<R extends Run>(runs: readonly R[]): R[] {
  return runs.toSorted((a, b) => sizeOf(b) - sizeOf(a));
}
