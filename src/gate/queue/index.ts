// `landing: queue`. Each call reads the queue from the forge and moves it on as far as CI allows.
import { baseOfBranch, QUEUE_PREFIX } from '../../core/queue/branches.ts';
import type { Outcome } from '../../core/result.ts';
import { earliest, type Instant } from '../../core/time.ts';
import { repoUrl } from '../../forges/site.ts';
import { withWorkspace } from '../../system/workspace.ts';
import type { MergeResult, Merger } from '../merge/merger.ts';
import { advanceBase, type BaseState } from './advance.ts';
import { Clone } from './clone.ts';
import { requeue } from './exit.ts';
import type { QueueContext } from './line.ts';
import { type PullOptions, Pulls } from './pulls.ts';
import { recordActivity } from './records.ts';
import { remoteOf } from './remote.ts';

export interface QueueOptions extends PullOptions {
  /** Put back any of the `waiting` that was taken out. Only for someone who asks for that pull request. */
  readonly requeue?: boolean;
  /** Show on a head why it was taken out. Default: as `publish`. */
  readonly showsExits?: boolean;
}

export interface QueueState {
  /** One for each pull request that is in the queue, or has just left it. */
  readonly results: readonly MergeResult[];
  /** One for each base whose queue is stopped until a person acts. */
  readonly alarms: readonly Outcome[];
  /** When to call again, if no event comes first. */
  readonly retryAt?: Instant;
}

export async function advanceQueue(merger: Merger, options: QueueOptions = {}): Promise<QueueState> {
  const { reader, ledger, env } = merger;
  const { site } = reader;
  const { publish, showsExits = publish } = options;
  if (!merger.writer) return { results: [], alarms: [] };
  await recordActivity(ledger, site, true);
  if (options.requeue) for (const change of options.waiting ?? []) await requeue(merger, change, showsExits);

  // Before the branches, so that what another writer lands meanwhile shows in the base, and spoils no run.
  const pulls = await Pulls.read(merger, options);
  const sample = pulls.ready[0]?.judgement.decision.head ?? (await reader.defaultTip(site.repo));
  return withWorkspace({}, async (workspace) => {
    const clone = await Clone.open(workspace, repoUrl(site), sample);
    const queue = { merger, clone, pulls, remote: remoteOf(site, env, clone), publish, showsExits };
    const states: BaseState[] = [];
    for (const base of await basesOf(queue)) states.push(await advanceBase(queue, base));
    await recordActivity(ledger, site, (await basesOf(queue)).size > 0);
    return {
      results: [...pulls.results.values()],
      alarms: states.flatMap(({ alarm }) => alarm ?? []),
      retryAt: earliest(states.map(({ retryAt }) => retryAt)) ?? undefined,
    };
  });
}

/** Those with a queue branch or a ready pull request. */
async function basesOf({ remote, pulls }: QueueContext): Promise<Set<string>> {
  const branches = [...(await remote.tips([])).keys()].filter((name) => name.startsWith(QUEUE_PREFIX));
  const waiting = pulls.ready.map(({ judgement }) => judgement.decision.change.base);
  // A stray branch whose name is a folder of a real one's blocks every push there, so it is cleared first.
  const strayFirst = branches
    .map(baseOfBranch)
    .toSorted((a, b) => Number(waiting.includes(a)) - Number(waiting.includes(b)));
  return new Set([...strayFirst, ...waiting]);
}
