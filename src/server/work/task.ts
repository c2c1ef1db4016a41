// A task names what to read again, never what was seen, so any number of them fold into one.
import type { Sha } from '../../core/evidence/sha.ts';
import { repoUrl, type Site } from '../../forges/site.ts';
import type { Routing } from '../../store/queue/queue.ts';
import { keyOfRepo } from '../store/repositories.ts';

type Work =
  | { readonly kind: 'judge' | 'merge'; readonly number: number }
  /** The commit that a merge queue has built for `base`. */
  | { readonly kind: 'group'; readonly head: Sha; readonly base: string }
  /** A head that the pull request has left, or at which it has left its base, while it was green. */
  | { readonly kind: 'retire'; readonly number: number; readonly head: string; readonly boundStatus: string | null }
  /** Moves on the queue of `landing: queue`. */
  | { readonly kind: 'queue' }
  | { readonly kind: 'sweep' }
  /** Lists the repositories of the GitHub App's installations. The site's `repo` is empty. */
  | { readonly kind: 'discover' };

/** Without `repoId`, the repository is looked up by its name, and the task is stored again with the id. */
export type Task = Work & { readonly site: Site; readonly repoId?: string };

/** Each lane has workers of its own, so that neither a long sweep nor a slow merge delays a status. */
export const LANE_OF = {
  judge: 'judge',
  group: 'judge',
  retire: 'judge',
  sweep: 'sweep',
  discover: 'sweep',
  merge: 'merge',
  queue: 'merge',
} as const;

export type Lane = (typeof LANE_OF)[Task['kind']];

export const LANES: readonly Lane[] = [...new Set(Object.values(LANE_OF))];

/** Each host has its own lanes, so a server takes only the tasks that it has a credential for. */
export function laneOn(baseUrl: string, lane: Lane): string {
  return `${lane} ${baseUrl}`;
}

export const ROUTING: Routing<Task> = {
  laneOf: ({ kind, site }) => laneOn(site.baseUrl, LANE_OF[kind]),
  keyOf: ({ site, repoId, ...work }) =>
    `${work.kind} ${repoId ? keyOfRepo({ site, repoId }) : repoUrl(site).toLowerCase()} ${subjectOf(work)}`.trim(),
};

/** For the log. */
export function describeTask(task: Task): string {
  return `${task.kind} ${repoUrl(task.site)} ${subjectOf(task)}`.trim();
}

function subjectOf(work: Work): number | string {
  if (work.kind === 'retire') return `${work.head} ${work.boundStatus ?? ''}`;
  return 'number' in work ? work.number : 'head' in work ? work.head : '';
}
