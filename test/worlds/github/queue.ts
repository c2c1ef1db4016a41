import { commitNamed } from './commits.ts';
import { refuse } from './errors.ts';
import { combine, land, mergedTree } from './merging.ts';
import { addEvent, entryOf, leaveQueue, queueOf } from './pulls.ts';
import { queueRule, unmetCheck } from './rules.ts';
import { type Account, nextId, type Pull, type QueueEntry, type Repo } from './state.ts';

export function enqueue(repo: Repo, pull: Pull, enqueuer: Account): QueueEntry {
  if (!queueRule(repo, pull.base)) refuse(422, `No merge queue found for branch '${pull.base}'`);
  if (entryOf(repo, pull)) refuse(422, 'Pull request is already in the queue');
  const entry = { id: nextId(repo.site), pull, enqueuer, enqueuedAt: repo.clock.tick(), group: null };
  repo.queue.push(entry);
  addEvent(repo, pull, 'AddedToMergeQueueEvent', enqueuer, { enqueuer });
  return entry;
}

export function dequeue(repo: Repo, pull: Pull, by: Account): QueueEntry {
  const entry = entryOf(repo, pull) ?? refuse(422, 'Pull request is not in the queue');
  repo.clock.tick();
  leaveQueue(repo, pull, by, 'manual');
  return entry;
}

/** Gives each entry a commit that combines it with the base and all ahead of it. One that conflicts drops out. */
export function formGroups(repo: Repo, base: string): QueueEntry[] {
  let onto = commitNamed(repo, base);
  for (const entry of queueOf(repo, base)) {
    const { pull, enqueuer } = entry;
    if (!mergedTree(onto, pull.head)) {
      leaveQueue(repo, pull, enqueuer, 'merge_conflict');
      continue;
    }
    if (entry.group?.base !== onto) {
      if (entry.group) repo.branches.delete(entry.group.branch);
      const head = combine(repo, pull, onto, queueRule(repo, base).merge_method.toLowerCase(), enqueuer);
      entry.group = { branch: `gh-readonly-queue/${base}/pr-${pull.number}-${onto.oid}`, base: onto, head };
      repo.branches.set(entry.group.branch, head);
    }
    onto = entry.group.head;
  }
  return queueOf(repo, base);
}

/** Lands entries from the front for as long as their combined commits have the required checks. */
export function landGroups(repo: Repo, base: string): Pull[] {
  const entries = formGroups(repo, base);
  const isGreen = ({ group }: QueueEntry) => !unmetCheck(repo, base, group.head);
  const headOnly = queueRule(repo, base).grouping_strategy === 'HEADGREEN';
  const count = headOnly ? entries.findLastIndex(isGreen) + 1 : [...entries.map(isGreen), false].indexOf(false);
  repo.clock.tick();
  return entries.slice(0, count).map(({ pull, group, enqueuer }) => {
    land(repo, pull, group.head, enqueuer, 'merge_queue_merge');
    return pull;
  });
}
