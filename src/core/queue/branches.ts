// The queue's branches and commit messages. They are its whole state, so every writer reads the same.
import { Sha } from '../evidence/sha.ts';
import { RUN_KINDS, type RunKind } from './plan.ts';

export const QUEUE_PREFIX = 'headlock/queue/';

export interface QueuedHead {
  readonly number: number;
  readonly head: Sha;
}

/** What a combined commit says of itself. Nothing is landed on its word: the tree is built again and compared. */
export interface RunLabel {
  readonly kind: RunKind;
  /** In the order of merging. A run of the base alone names one pull request, whose rules judge its checks. */
  readonly members: readonly QueuedHead[];
}

export function isOfBaseAlone(kind: RunKind): boolean {
  return kind === 'base' || kind === 'unfinished';
}

/** Two writers that plan the same test choose the same name, so only one push succeeds. */
export function runBranch(base: string, { kind, members }: RunLabel, tree: string): string {
  const last = isOfBaseAlone(kind) ? '' : `-${members.at(-1)?.number}`;
  return `${QUEUE_PREFIX}${base}/${kind}${last}-${tree.slice(0, 12)}`;
}

/** While it exists, nothing lands on the base. */
export function alarmBranch(base: string): string {
  return `${QUEUE_PREFIX}${base}/alarm`;
}

export function baseOfBranch(name: string): string {
  return name.slice(QUEUE_PREFIX.length, name.lastIndexOf('/'));
}

/** It holds none of the authors' text, which could tell CI to skip it, and no `#`, which would add to their timelines. */
export function runMessage({ kind, members }: RunLabel): string {
  return `Headlock queue: ${kind}\n\n${members.map(({ number, head }) => `Pull-Request: ${number} ${head}\n`).join('')}`;
}

/** Null for a message that `runMessage` did not write. */
export function parseRunMessage(message: string): RunLabel | null {
  const kind = RUN_KINDS.find((each) => message.startsWith(`Headlock queue: ${each}\n`));
  const members = [...message.matchAll(/^Pull-Request: (\d{1,9}) (\w+)$/gm)].flatMap(([, number, text]) => {
    const head = Sha.safeParse(text).data;
    return head ? { number: Number(number), head } : [];
  });
  return kind && members.length > 0 && runMessage({ kind, members }) === message ? { kind, members } : null;
}
