import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { once } from '../collecting.ts';
import { RestCommit } from '../comparison.ts';
import type { Connection } from '../forge.ts';
import { type ForgeError, onStatus, unusableAnswer } from '../http/error.ts';
import { answerTo, HEAD_MOVED, type Merged, type RefusalKind, type Writer } from '../writer.ts';
import { BRIEFLY, openApi, User } from './api.ts';
import { changeOf, commitsBeyond, Pull } from './pull.ts';
import { defaultTip } from './repository.ts';

/** Gitea answers 405 to all of these. Only its sentence tells them apart. */
const REFUSALS: readonly (readonly [RegExp, RefusalKind])[] = [
  // It also says so of a conflict, for good. The next judgement tells the two apart.
  [/try again later/i, 'busy'],
  [/user not allowed to merge/i, 'forbidden'],
  [/merge style/i, 'method'],
];

function kindOf({ status, said }: Pick<ForgeError, 'status' | 'said'>): RefusalKind | undefined {
  return status === 409 ? 'busy' : REFUSALS.find(([sentence]) => sentence.test(said))?.[1];
}

const MergedPull = Pull.extend({
  merge_commit_sha: Sha.nullish(),
  merged_by: User.optional(),
  body: z.string().nullish(),
});
const ClosedPull = z.object({
  number: z.int(),
  merged_at: Instant.nullish(),
  head: Pull.shape.head.extend({ sha: z.string() }),
  base: Pull.shape.base,
});

export function openWriter(connection: Connection): Writer {
  const { site } = connection;
  const api = openApi(connection);
  const { http, repoPath } = api;
  // A token without the scope read:user cannot ask whose it is.
  const writer = once(() => http.get('/user', User).catch(onStatus([403], null)));

  /** After a merge `head.sha` follows the branch, so only a merge commit's second parent tells what landed. */
  async function fetchMerged({
    merge_commit_sha: commit = null,
    merged_by: by,
  }: z.infer<typeof MergedPull>): Promise<Merged> {
    const [landed, self] = await Promise.all([
      commit && http.get(`${repoPath}/git/commits/${commit}?${BRIEFLY}`, RestCommit),
      writer(),
    ]);
    const head = Sha.safeParse(landed?.parents[1]).data ?? null;
    return { commit, head, by: by?.login ?? null, byWriter: self && by ? self.id === by.id : null };
  }

  return {
    async inspect(number) {
      const tip = await defaultTip(api, site.repo);
      const pull = await http.get(`${repoPath}/pulls/${number}`, MergedPull);
      const { state, head, base } = changeOf(site, pull);
      return {
        id: String(number),
        state,
        head,
        base,
        baseTip: Sha.safeParse(pull.base.sha).data ?? null,
        defaultTip: tip,
        reference: `#${number}`,
        title: pull.title,
        body: pull.body ?? '',
        hasQueue: false,
        queued: null,
        obstacle: pull.mergeable ? null : 'computing',
        merged: pull.merged ? await fetchMerged(pull) : null,
      };
    },
    merge: ({ number, head }, method, message) =>
      answerTo(async () => {
        // Deleting the branch with the merge can lose a push that Gitea has just accepted.
        const pinned = { Do: method, head_commit_id: head, delete_branch_after_merge: false };
        const body = { ...pinned, MergeTitleField: message?.title, MergeMessageField: message?.body };
        const { text } = await http.write('POST', `${repoPath}/pulls/${number}/merge`, body);
        if (text.trim()) throw unusableAnswer("The answer to the merge is not Gitea's");
        return null;
      }, kindOf),
    async update({ number, head }) {
      const path = `${repoPath}/pulls/${number}`;
      if ((await http.get(path, Pull)).head.sha !== head) return HEAD_MOVED;
      return answerTo(
        () => http.write('POST', `${path}/update?style=merge`).then(() => null),
        ({ status }) => (status === 409 ? 'conflict' : undefined),
      );
    },
    retarget: ({ number }, base) =>
      answerTo(() => http.write('PATCH', `${repoPath}/pulls/${number}`, { base }).then(() => null)),
    // Gitea cannot list by branch, so only the last page of closed ones is searched.
    async lastMergedFrom(branch) {
      const closed = await http.get(
        `${repoPath}/pulls?state=closed&sort=recentupdate&page=1&limit=50`,
        z.array(ClosedPull),
      );
      const pull = closed.find(
        ({ head, base, merged_at }) => merged_at && head.label === branch && head.repo_id === base.repo_id,
      );
      return pull?.merged_at
        ? { number: pull.number, head: pull.head.sha, base: pull.base.label, mergedAt: pull.merged_at }
        : null;
    },
    commitsBetween: async (from, to) =>
      (await commitsBeyond(api, from, to)).map((row) => RestCommit.parse(row)).reverse(),
  };
}
