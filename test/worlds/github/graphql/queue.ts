import { queueOf } from '../pulls.ts';
import { queueRule, unmetCheck } from '../rules.ts';
import type { QueueEntry, Repo } from '../state.ts';
import { connection } from './connection.ts';
import { commitView } from './git.ts';
import { actorView } from './people.ts';
import { pullView } from './pull.ts';

/** Its commits are null until its group is formed. */
export function queueEntryView(repo: Repo, entry?: QueueEntry) {
  if (!entry) return null;
  const { id, pull, group, enqueuer, enqueuedAt } = entry;
  return {
    id: `MQE_${id}`,
    position: queueOf(repo, pull.base).indexOf(entry) + 1,
    state: () => (!group ? 'QUEUED' : unmetCheck(repo, pull.base, group.head) ? 'AWAITING_CHECKS' : 'MERGEABLE'),
    enqueuer: actorView(enqueuer),
    enqueuedAt,
    jump: false,
    solo: false,
    baseCommit: () => commitView(repo, group?.base),
    headCommit: () => commitView(repo, group?.head),
    pullRequest: () => pullView(repo, pull),
    mergeQueue: () => queueView(repo, pull.base),
  };
}

export function queueView(repo: Repo, branch: string) {
  const rule = queueRule(repo, branch);
  if (!rule) return null;
  return {
    __typename: 'MergeQueue',
    id: `MQ_${repo.id}_${branch}`,
    url: `${repo.url}/queue/${branch}`,
    entries: (args) => connection(queueOf(repo, branch), args, (entry) => queueEntryView(repo, entry)),
    configuration: {
      checkResponseTimeout: rule.check_response_timeout_minutes * 60,
      maximumEntriesToBuild: rule.max_entries_to_build,
      maximumEntriesToMerge: rule.max_entries_to_merge,
      minimumEntriesToMerge: rule.min_entries_to_merge,
      mergeMethod: rule.merge_method,
      mergingStrategy: rule.grouping_strategy,
    },
  };
}
