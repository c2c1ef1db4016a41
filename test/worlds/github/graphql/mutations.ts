import { demand } from '../accounts.ts';
import { refuse } from '../errors.ts';
import { compare } from '../git/graph.ts';
import { demandReady, requestMerge } from '../merging.ts';
import { moveBranch } from '../pulls.ts';
import { dequeue, enqueue } from '../queue.ts';
import { demandsOn } from '../rules.ts';
import type { Repo, Site, Token } from '../state.ts';
import { actorView } from './people.ts';
import { pullView } from './pull.ts';
import { locate, noSuchNode } from './queries.ts';
import { queueEntryView } from './queue.ts';

const NO_COMMIT = '0'.repeat(40);

function checkedUpdate(repo: Repo, token: Token, { name, beforeOid, afterOid, force }) {
  const branch = /^refs\/heads\/(.+)$/.exec(name)?.[1] ?? refuse(422, `${name} is not a valid ref name.`);
  const before = repo.branches.get(branch);
  const after =
    afterOid === NO_COMMIT
      ? undefined
      : (repo.commits.get(afterOid) ?? refuse(422, `Object ${afterOid} does not exist.`));
  const { noDeletion, noForcePush } = demandsOn(repo, branch, token);
  if (beforeOid && beforeOid !== (before?.oid ?? NO_COMMIT))
    refuse(422, `Expected ${name} to point to ${beforeOid}, but it did not.`);
  if (!after && !before) refuse(422, `${name} does not exist.`);
  if (!after && (noDeletion || branch === repo.defaultBranch)) refuse(422, 'Cannot delete this branch');
  if (after && before && (!force || noForcePush) && compare(before, after).behind.length > 0)
    refuse(422, 'Update is not a fast forward');
  return { branch, after };
}

export function mutations(site: Site) {
  /** Finds what `input[idField]` names, and needs the right to write to its repository. */
  const mutation =
    (idField: string, expectedKind: string, act) =>
    ({ input }, token: Token) => {
      const { kind, repo, key } = locate(site, token, input[idField]);
      const pull = repo.pulls[Number(key) - 1];
      if (kind !== expectedKind || (kind === 'PR' && !pull)) noSuchNode(input[idField]);
      demand(token, repo, 'contents', 'write');
      return { clientMutationId: input.clientMutationId, ...act({ repo, pull, input, token }) };
    };

  return {
    mergePullRequest: mutation('pullRequestId', 'PR', ({ repo, pull, input, token }) => {
      const { expectedHeadOid: head, mergeMethod, commitHeadline: title, commitBody: body } = input;
      requestMerge(repo, pull, token, { head, method: mergeMethod?.toLowerCase(), title, body });
      return { actor: actorView(token.account), pullRequest: pullView(repo, pull) };
    }),
    enqueuePullRequest: mutation('pullRequestId', 'PR', ({ repo, pull, input, token }) => {
      demand(token, repo, 'pull_requests', 'write');
      demandReady(repo, pull, token, input.expectedHeadOid);
      return { mergeQueueEntry: queueEntryView(repo, enqueue(repo, pull, token.account)) };
    }),
    dequeuePullRequest: mutation('id', 'PR', ({ repo, pull, token }) => {
      demand(token, repo, 'pull_requests', 'write');
      return { mergeQueueEntry: queueEntryView(repo, dequeue(repo, pull, token.account)) };
    }),
    /** All or nothing. */
    updateRefs: mutation('repositoryId', 'R', ({ repo, input, token }) => {
      const updates = input.refUpdates.map((update) => checkedUpdate(repo, token, update));
      repo.clock.tick();
      for (const { branch, after } of updates) moveBranch(repo, branch, after, token.account);
    }),
  };
}
