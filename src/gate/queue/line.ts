// Which pull requests are tested together, and the trees that their merges give.
import { lineUp, type Run } from '../../core/queue/plan.ts';
import { mergesLeft } from '../merge/caps.ts';
import type { Merger } from '../merge/merger.ts';
import type { Clone, Commit } from './clone.ts';
import type { Pulls, Ready } from './pulls.ts';
import type { Remote } from './remote.ts';

/** What one advance of a repository's queue works with. */
export interface QueueContext {
  readonly merger: Merger;
  readonly clone: Clone;
  readonly remote: Remote;
  readonly pulls: Pulls;
  readonly publish?: boolean;
  readonly showsExits?: boolean;
}

export interface Base {
  readonly name: string;
  readonly tip: Commit;
}

/** A pull request, merged onto the base and all that are ahead of it. */
export interface Combined {
  readonly pull: Ready;
  readonly commit: Commit;
}

export interface Line {
  readonly steps: readonly Combined[];
  readonly conflicting: readonly Ready[];
}

/** Leaves out each that conflicts. */
export async function combine(
  { clone, remote }: QueueContext,
  base: Base,
  pulls: readonly Ready[],
): Promise<Combined[]> {
  await remote.fetch(pulls.map(({ judgement }) => judgement.decision.head));
  const steps: Combined[] = [];
  for (const pull of pulls) {
    const commit = await clone.merge(steps.at(-1)?.commit ?? base.tip, pull.judgement.decision.head, pull.grant.method);
    if (commit) steps.push({ pull, commit });
  }
  return steps;
}

/** No longer than `max-batch`, nor than the grants' hourly caps let land at once. */
export async function lineOf(queue: QueueContext, base: Base, runs: readonly Run[]): Promise<Line> {
  const ready = queue.pulls.readyFor(base.name);
  const order = lineUp(
    ready.map(({ number, grant }) => ({ number, priority: grant.priority ?? 0 })),
    runs,
  );
  const steps: Combined[] = [];
  const conflicting: Ready[] = [];
  const room = new Map<string, number>();
  for (const pull of order.flatMap((number) => ready.filter((each) => each.number === number))) {
    const { judgement, grant } = pull;
    if (steps.length >= judgement.policy.queue['max-batch']) break;
    const left = room.get(grant.id) ?? (await mergesLeft(queue.merger, judgement, grant));
    const [step] = left > 0 ? await combine(queue, { ...base, tip: steps.at(-1)?.commit ?? base.tip }, [pull]) : [];
    room.set(grant.id, step ? left - 1 : left);
    if (step) steps.push(step);
    else if (left > 0) conflicting.push(pull);
  }
  return { steps, conflicting };
}
