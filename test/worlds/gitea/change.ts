import type { Actor, Files, WorldChange } from '../world.ts';
import { WRITERS } from './api.ts';
import { secondAfter, until } from './wait.ts';
import { postForm } from './web.ts';
import type { Repository } from './world.ts';

export type Opened = {
  number: number;
  url: string;
  author: Actor;
  branch: string;
  base: string;
  remote: string;
  head: string;
};

const STATES = { success: 'success', failure: 'failure', running: 'pending', skipped: 'skipped' };
const EVENTS = { approve: 'APPROVED', 'request-changes': 'REQUEST_CHANGES', comment: 'COMMENT' };

/** Keeps a push, a retarget or a merge in a second of its own. Other actions may share theirs. */
function createPacer() {
  let [lastAction, lastBoundary] = [Date.now(), Date.now()];
  return {
    async action<T>(act: () => Promise<T>): Promise<T> {
      await secondAfter(lastBoundary);
      const result = await act();
      lastAction = Date.now();
      return result;
    },
    async boundary<T>(act: () => Promise<T>): Promise<T> {
      await secondAfter(lastAction);
      const result = await act();
      lastAction = lastBoundary = Date.now();
      return result;
    },
  };
}

/** Only an admin may override protection or dismiss a review, so a writer who is refused is made one for a moment. */
async function asAdminIfRefused({ api }: Repository, by: Actor, refusal: number, act: () => Promise<unknown>) {
  try {
    await act();
  } catch (error) {
    if (error.status !== refusal || !WRITERS.includes(by)) throw error;
    await api('owner', 'PUT', `/collaborators/${by}`, { permission: 'admin' });
    await act().finally(() => api('owner', 'PUT', `/collaborators/${by}`, { permission: 'write' }));
  }
}

export function changeOf(repository: Repository, opened: Opened): WorldChange {
  const { api, clone, moving, server } = repository;
  const { number, url, author, branch, remote } = opened;
  const [pull, issue] = [`/pulls/${number}`, `/issues/${number}`];
  const pace = createPacer();
  const act: typeof api = (...call) => pace.action(() => api(...call));
  const read = () => api('owner', 'GET', pull);
  let { base } = opened;

  async function push(files: Files, { by = author, as = by, force = false, message = 'Update files' }) {
    const parent = force ? await clone.git(by, ['rev-parse', `${change.head}^`]) : change.head;
    const head = await clone.commit(parent, files, as, message);
    const isOpen = (await change.state()) === 'open';
    await moving(branch, () => clone.push(remote, by, head, branch, force));
    if (isOpen) await recorded(head);
    change.head = head;
    return head;
  }

  function recorded(head: string) {
    const isRecord = (event) => event?.type === 'pull_push' && event.body.includes(head);
    return until('the push to show', async () => (await api('owner', 'GET', `${issue}/timeline`))?.some(isRecord));
  }

  async function updateBranch(by: Actor) {
    await moving(branch, () => api(by, 'POST', `${pull}/update?style=merge`));
    const { sha } = (await read()).head;
    await recorded(sha);
    change.head = await clone.obtain(remote, sha);
    return sha;
  }

  const change: WorldChange = {
    url,
    number,
    branch,
    head: opened.head,
    push: (files, options = {}) => pace.boundary(() => push(files, options)),
    updateBranch: (by) => pace.boundary(() => updateBranch(by)),
    async check(context, state, { commit = change.head, by = 'ci' } = {}) {
      await act(by, 'POST', `/statuses/${commit}`, { context, state: STATES[state] });
    },
    async review(by, state, { body, commit = change.head } = {}) {
      // Gitea takes only an approval without words.
      body ??= state === 'approve' ? '' : 'Please look at this.';
      await act(by, 'POST', `${pull}/reviews`, { event: EVENTS[state], body, commit_id: commit });
    },
    async dismiss(reviewer, by = 'owner') {
      const reviews = await api('owner', 'GET', `${pull}/reviews`);
      const isVerdict = ({ user, state }) =>
        user?.login === reviewer && ['APPROVED', 'REQUEST_CHANGES'].includes(state);
      const path = `${pull}/reviews/${reviews.findLast(isVerdict).id}/dismissals`;
      await asAdminIfRefused(repository, by, 403, () => act(by, 'POST', path, { message: 'Dismissed.' }));
    },
    async comment(by, body) {
      const { id, created_at } = await act(by, 'POST', `${issue}/comments`, { body });
      return {
        async edit(editor, newBody) {
          await secondAfter(Date.parse(created_at));
          await act(editor, 'PATCH', `/issues/comments/${id}`, { body: newBody });
        },
      };
    },
    async thread(by, path) {
      const comments = [{ path, body: 'Please look at this.', new_position: 1 }];
      const review = await act(by, 'POST', `${pull}/reviews`, { event: 'COMMENT', commit_id: change.head, comments });
      const [{ id }] = await api(by, 'GET', `${pull}/reviews/${review.id}/comments`);
      const form = { origin: 'timeline', action: 'Resolve', comment_id: String(id) };
      const page = `/${repository.fullName}/issues/resolve_conversation`;
      return {
        resolve: (resolver = 'owner') => pace.action(() => postForm(server.url, resolver, server.password, page, form)),
      };
    },
    async label(name, by = 'alice') {
      await act(by, 'POST', `${issue}/labels`, { labels: [await repository.labelId(name)] });
    },
    async unlabel(name, by = 'alice') {
      await act(by, 'DELETE', `${issue}/labels/${await repository.labelId(name)}`);
    },
    async retarget(target) {
      await pace.boundary(() => api(author, 'PATCH', pull, { base: target }));
      base = target;
    },
    async close() {
      await act(author, 'PATCH', pull, { state: 'closed' });
    },
    async merge({ by = 'owner', method = 'merge' } = {}) {
      const merge = () => api(by, 'POST', `${pull}/merge`, { Do: method, force_merge: true });
      await pace.boundary(() => moving(base, () => asAdminIfRefused(repository, by, 405, merge)));
      return (await read()).merge_commit_sha;
    },
    async state() {
      const { merged, state } = await read();
      return merged ? 'merged' : state;
    },
    async statuses() {
      const statuses = (await api('owner', 'GET', `/commits/${change.head}/statuses`)) ?? [];
      return statuses
        .sort((a, b) => a.id - b.id)
        .map(({ context, status, description, target_url }) => ({
          context,
          state: status,
          description,
          targetUrl: target_url || null,
        }));
    },
  };
  return change;
}
