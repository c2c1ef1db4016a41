import * as z from 'zod';
import type { Change } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { retry } from '../../system/retry.ts';
import { observe } from '../collecting.ts';
import type { Connection } from '../forge.ts';
import { parseJson } from '../http/client.ts';
import { ForgeError, onStatus, unusableAnswer } from '../http/error.ts';
import {
  answerTo,
  type CommitMessage,
  HEAD_MOVED,
  type MergeMethod,
  type RefusalKind,
  type WriteAnswer,
  type Writer,
} from '../writer.ts';
import { type GitLabApi, openApi } from './api.ts';
import { type Look, landedCommit, lookAt, WritableRow } from './merge-state.ts';
import { RequestRow } from './request.ts';

/** A rebase runs in the background. One that takes longer is found by a later reading. */
const REBASE_PAUSES_MS = [250, 750, 2000];

/** The head moved, or it stopped being mergeable after the last look. The next judgement says why. */
function kindOf({ status }: Pick<ForgeError, 'status'>): RefusalKind | undefined {
  return status === 405 || status === 409 ? 'busy' : undefined;
}

const Comparison = z.object({
  commits: z.array(z.object({ id: z.string(), parent_ids: z.array(z.string()), message: z.string() })),
});
const Rebasing = z.object({
  sha: z.string().nullable(),
  rebase_in_progress: z.boolean().nullish(),
  merge_error: z.string().nullish(),
});
const MergedRow = RequestRow.extend({ merged_at: Instant.nullish() });
const Train = z.array(z.object({ merge_request: z.object({ iid: z.int() }) }));
const Cancellation = z.object({ status: z.string(), message: z.string().optional() });

export function openWriter(connection: Connection): Writer {
  const api = openApi(connection);
  let last: Look | undefined;

  /** It uses the look that the caller has just taken, so that no read comes between that and the write. */
  async function land(
    change: Change,
    method: MergeMethod,
    send: typeof merge,
    message?: CommitMessage,
  ): Promise<WriteAnswer> {
    const look = last?.row.iid === change.number ? last : await lookAt(api, change.number);
    if (!look.row.user.can_merge)
      return {
        status: 'refused',
        kind: 'forbidden',
        reason: `The writer's account is not allowed to merge into ${look.mergeState.base}.`,
      };
    const reason = whyNotBy(method, look);
    if (reason) return { status: 'refused', kind: 'method', reason };
    const text = message && `${message.title}\n\n${message.body}`.trim();
    const wording = { merge_commit_message: text, squash_commit_message: text };
    // Never `auto_merge`: GitLab would merge later, on its own checks alone.
    return answerTo(
      () => send(api, change.number, { sha: change.head, squash: method === 'squash', ...wording }),
      kindOf,
    );
  }

  return {
    async inspect(number) {
      const look = await lookAt(api, number);
      last = look;
      return look.mergeState;
    },
    merge: (change, method, message) => land(change, method, merge, message),
    update: (change) => rebase(api, change),
    retarget: ({ number }, base) =>
      answerTo(() =>
        api.http.write('PUT', `${api.repoPath}/merge_requests/${number}`, { target_branch: base }).then(() => null),
      ),
    async lastMergedFrom(branch) {
      const path = `${api.repoPath}/merge_requests?state=merged&source_branch=${encodeURIComponent(branch)}`;
      const row = (await api.http.get(path, z.array(MergedRow))).find(
        (each) => each.source_project_id === each.target_project_id,
      );
      return row?.sha && row.merged_at
        ? { number: row.iid, head: row.sha, base: row.target_branch, mergedAt: row.merged_at }
        : null;
    },
    async commitsBetween(from, to) {
      const { commits } = await api.http.get(`${api.repoPath}/repository/compare?from=${from}&to=${to}`, Comparison);
      return commits.map(({ id, parent_ids, message }) => ({ sha: id, parents: parent_ids, message }));
    },
    queue: {
      enqueue: (change, _mergeState, method) => land(change, method, board),
      dequeue: ({ number }) => answerTo(() => cancel(api, number), kindOf),
    },
  };
}

/** A caller can ask GitLab to squash, and for nothing else: the project and the author choose the rest. */
function whyNotBy(method: MergeMethod, { row, settings, mergeState }: Look): string | null {
  const differs = (what: string): string => `The grant's method is ${method}, but ${what}.`;
  if (method === 'squash') return settings.squash_option === 'never' ? differs('the project forbids squashing') : null;
  // As in any queue, the project's method counts.
  if (mergeState.hasQueue) return null;
  if (row.squash_on_merge) return differs('the merge request is set to squash');
  const fastForwards = settings.merge_method === 'ff';
  if (fastForwards === (method === 'rebase')) return null;
  return differs(`the project ${fastForwards ? 'only fast-forwards, which is rebase' : 'makes merge commits'}`);
}

async function merge({ http, repoPath }: GitLabApi, number: number, pin: object): Promise<Sha | null> {
  const path = `${repoPath}/merge_requests/${number}`;
  const answer = await http
    .write('PUT', `${path}/merge`, { ...pin, should_remove_source_branch: false })
    .catch(onStatus([422], null));
  if (answer) {
    const row = parseJson(answer, WritableRow);
    if (row.state !== 'merged') throw unusableAnswer('GitLab accepted the merge, but does not show it as merged');
    return landedCommit(row, false);
  }
  // A 422 means that GitLab tried. Only the merge request says how that ended, and why.
  const after = await observe(() => http.get(path, WritableRow));
  if (!after.observed || after.value.state !== 'opened') throw unusableAnswer('GitLab reported that the merge failed');
  const why = http.quote(after.value.merge_error ?? 'it gives no reason').replace(/\.$/, '');
  throw new ForgeError(`GitLab could not merge it: ${why}.`, 'Fix what it names.');
}

async function rebase({ http, repoPath }: GitLabApi, { number, head }: Change): Promise<WriteAnswer> {
  const path = `${repoPath}/merge_requests/${number}`;
  const read = (): Promise<z.infer<typeof Rebasing>> => http.get(`${path}?include_rebase_in_progress=true`, Rebasing);
  if ((await read()).sha !== head) return HEAD_MOVED;
  const answer = await answerTo(() => http.write('PUT', `${path}/rebase`, { skip_ci: false }).then(() => null), kindOf);
  if (answer.status !== 'done') return answer;
  const after = await observe(() => retry(read, { pauses: REBASE_PAUSES_MS, until: (row) => !row.rebase_in_progress }));
  const error =
    after.observed && after.value.sha === head && !after.value.rebase_in_progress && after.value.merge_error;
  return error ? { status: 'refused', kind: 'other', reason: `GitLab said: ${http.quote(error)}` } : answer;
}

async function board(api: GitLabApi, number: number, pin: object): Promise<null> {
  const answer = await api.http.write('POST', `${api.repoPath}/merge_trains/merge_requests/${number}`, pin);
  if (answer.status === 202) {
    await cancel(api, number);
    throw new ForgeError('GitLab would only add it to the train later, so that was called off.', 'Try again.');
  }
  if (!parseJson(answer, Train).some(({ merge_request }) => merge_request.iid === number))
    throw unusableAnswer('GitLab accepted the merge request, but does not list it on the train');
  return null;
}

/** GitLab answers 201 even where it did not cancel. */
async function cancel({ http, repoPath }: GitLabApi, number: number): Promise<null> {
  const answer = await http.write('POST', `${repoPath}/merge_requests/${number}/cancel_merge_when_pipeline_succeeds`);
  const { status, message = status } = parseJson(answer, Cancellation);
  if (status !== 'success') throw unusableAnswer(`GitLab did not cancel the merge: ${http.quote(message)}`);
  return null;
}
