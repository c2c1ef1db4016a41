import type { Files, WorldChange } from '../world.ts';
import { accountOf, type Who } from './accounts.ts';
import { addStatus, addSuite, ciSuite, type RunState, reportRuns, type SuiteOptions } from './checks.ts';
import { type CommitOptions, commitFiles, commitNamed, makeCommit } from './commits.ts';
import { addReview, dismissReview, editComment, newComment, type ReviewState } from './discussion.ts';
import { mergedTree, mergePull, rebased } from './merging.ts';
import { addEvent, branchTip, closePull, contentOf, followBranch, leaveQueue, pushTo } from './pulls.ts';
import { dequeue, enqueue } from './queue.ts';
import {
  type Comment,
  type Commit,
  type MergeMethod,
  nextId,
  type Pull,
  type Repo,
  type Run,
  type Status,
} from './state.ts';

export type GitHubChange = ReturnType<typeof changeOf>;
export type StatusOptions = { by?: Who; description?: string; targetUrl?: string };

const STATUS_STATES = { success: 'success', failure: 'failure', running: 'pending', skipped: 'success' };

/** Ways to report on a commit: the one that `options.commit` names, or else `usual()`. */
export function reportsOn(repo: Repo, usual: () => Commit) {
  const target = (revision?: string) => (revision ? commitNamed(repo, revision) : usual());
  return {
    /** By `ci`, a job of the `CI` workflow, whose suite dates from the push. By anyone else, a commit status. */
    async check(name: string, state: RunState, { commit, by = 'ci' }: { commit?: string; by?: Who } = {}) {
      if (by === 'ci') reportRuns(repo, ciSuite(repo, target(commit)), { [name]: state });
      else addStatus(repo, target(commit), by, { context: name, state: STATUS_STATES[state] });
    },
    /** A new check suite, which is empty unless given `runs`. `run` adds, finishes or reruns one of its runs. */
    suite(options: SuiteOptions & { commit?: string } = {}) {
      const suite = addSuite(repo, target(options.commit), options);
      const run = (name: string, state: RunState, fields?: Partial<Run>) =>
        reportRuns(repo, suite, { [name]: state }, fields)[0];
      return Object.assign(suite, { run });
    },
    status(
      context: string,
      state: Status['state'],
      { by = 'ci', commit, ...fields }: StatusOptions & { commit?: string } = {},
    ) {
      return addStatus(repo, target(commit), by, { context, state, ...fields });
    },
  };
}

export function changeOf(repo: Repo, pull: Pull) {
  const account = (who?: Who) => accountOf(repo.site, who ?? pull.author);
  const editable = <T extends Comment>(comment: T) => ({
    state: comment,
    edit: async (by: Who, body: string) => editComment(repo, pull, comment, by, body),
  });
  function happen(type: string, by: Who, fields = {}) {
    repo.clock.tick();
    addEvent(repo, pull, type, by, fields);
  }
  function push(commit: Commit, by?: Who) {
    pushTo(repo, pull, commit, account(by));
    return commit.oid;
  }

  return {
    /** The state behind every answer about it. */
    pull,
    url: `${repo.url}/pull/${pull.number}`,
    number: pull.number,
    branch: pull.branch,
    get head() {
      return pull.head.oid;
    },
    ...reportsOn(repo, () => pull.head),

    async push(files: Files, options: CommitOptions & { as?: Who; force?: boolean } = {}) {
      const tip = branchTip(repo, pull) ?? pull.head;
      const parent = options.force ? tip.parents[0] : tip;
      return push(commitFiles(repo, parent, files, { ...options, by: account(options.as ?? options.by) }), options.by);
    },
    /** Pushes a commit that exists, such as an earlier head. */
    pushCommit(revision: string, by?: Who) {
      repo.clock.tick();
      return push(commitNamed(repo, revision), by);
    },
    /** Brings in the base, as the "Update branch" button does. */
    async updateBranch(by?: Who) {
      const base = commitNamed(repo, pull.base);
      const options = {
        by: account(by),
        message: `Merge branch '${pull.base}' into ${pull.branch}`,
        signed: 'github',
      } as const;
      const tree = mergedTree(base, pull.head);
      if (!tree) throw new Error('The change conflicts with its base.');
      return push(makeCommit(repo, [pull.head, base], tree, options), by);
    },
    /** The same button's "Update with rebase". */
    rebase: async (by?: Who) => push(rebased(repo, pull.head, commitNamed(repo, pull.base), account(by)), by),
    /** Until the result is called, pushes move the branch but not the pull request's head. */
    lag() {
      pull.lagging = true;
      return () => {
        pull.lagging = false;
        followBranch(repo, pull, account());
      };
    },

    async review(by: Who, state: ReviewState, { body, commit }: { body?: string; commit?: string } = {}) {
      addReview(repo, pull, by, state, body, commit ? commitNamed(repo, commit) : pull.head);
    },
    /** The reviewer's last review, to edit. */
    lastReview: (by: Who) => editable(pull.reviews.findLast((review) => review.author === account(by))),
    /** Makes every review name the present head, as GitHub has done after a rebase. */
    repointReviews() {
      for (const review of pull.reviews) review.commit = pull.head;
    },
    requestReview(reviewer: Who, by?: Who) {
      pull.reviewRequests.push(account(reviewer));
      happen('ReviewRequestedEvent', account(by), { requestedReviewer: account(reviewer) });
    },
    dismiss: async (reviewer: Who, by: Who = 'owner') => dismissReview(repo, pull, reviewer, by),
    async comment(by: Who, body: string) {
      pull.comments.push(newComment(repo, pull, by, body));
      return editable(pull.comments.at(-1));
    },
    async thread(by: Who, path: string, body = 'Please look at this.') {
      // GitHub wraps each line comment in a review with no body.
      const review = addReview(repo, pull, by, 'comment');
      const comment = { ...review, id: nextId(repo.site), body, edits: [] };
      const thread = { id: nextId(repo.site), path, isResolved: false, isOutdated: false, review, comments: [comment] };
      pull.threads.push(thread);
      const resolve = async (resolver: Who = 'owner') =>
        void Object.assign(thread, { isResolved: true, resolvedBy: account(resolver) });
      return { state: thread, resolve };
    },

    async label(name: string, by: Who = 'alice') {
      if (pull.labels.includes(name)) return;
      if (!repo.labels.has(name)) repo.labels.set(name, { createdAt: repo.clock.now, updatedAt: repo.clock.now });
      pull.labels.push(name);
      happen('LabeledEvent', by, { label: name });
    },
    async unlabel(name: string, by: Who = 'alice') {
      pull.labels = pull.labels.filter((label) => label !== name);
      happen('UnlabeledEvent', by, { label: name });
    },
    /** `automatic` is GitHub's own retarget, after the old base was merged and deleted. */
    async retarget(base: string, { automatic = false } = {}) {
      if (automatic) happen('AutomaticBaseChangeSucceededEvent', account(), { oldBase: pull.base, newBase: base });
      else happen('BaseRefChangedEvent', account(), { previousRefName: pull.base, currentRefName: base });
      leaveQueue(repo, pull, account(), 'manual');
      Object.assign(pull, { listedFirst: contentOf(pull).commits, base, baseCommit: commitNamed(repo, base) });
    },
    setDraft(isDraft: boolean) {
      pull.isDraft = isDraft;
      happen(isDraft ? 'ConvertToDraftEvent' : 'ReadyForReviewEvent', account());
    },
    close: async () => repo.clock.atOnce(() => closePull(repo, pull, account())),
    async merge({ by = 'owner', method }: { by?: Who; method?: MergeMethod } = {}) {
      return mergePull(repo, pull, account(by), method).oid;
    },
    /** As a person would, whatever its checks say. */
    enqueue: (by: Who = 'alice') => enqueue(repo, pull, account(by)),
    dequeue: (by: Who = 'alice') => dequeue(repo, pull, account(by)),
    state: async () => pull.state.toLowerCase() as 'open' | 'closed' | 'merged',
    statuses: async () =>
      pull.head.statuses.map(({ context, state, description, targetUrl }) => ({
        context,
        state,
        description: description ?? '',
        targetUrl,
      })),
  } satisfies WorldChange & Record<string, unknown>;
}
