// The commits around each merge: how it landed, and which policy was in force.
import pLimit from 'p-limit';
import { headlineOf } from '../core/audit/messages.ts';
import type { Commit } from '../core/evidence/evidence.ts';
import { shortSha } from '../core/text/phrases.ts';
import { type Instant, isAfter } from '../core/time.ts';
import type { HistoryCommit, DefaultBranch, MergeHistory, Landing, Merge } from '../forges/history.ts';
import { unusableAnswer } from '../forges/http/error.ts';

export class CommitGraph {
  readonly #history: MergeHistory;
  readonly #commits = new Map<string, HistoryCommit>();
  /** One answer usually holds the commits that the next callers want. */
  readonly #inTurn = pLimit(1);

  constructor(history: MergeHistory) {
    this.#history = history;
  }

  async at(sha: string): Promise<HistoryCommit> {
    return this.#commits.get(sha) ?? this.#inTurn(() => this.#read(sha));
  }

  async *firstParents(from: string): AsyncGenerator<HistoryCommit> {
    for (let sha: string | undefined = from; sha !== undefined; ) {
      const commit: HistoryCommit = await this.at(sha);
      yield commit;
      sha = commit.parents[0];
    }
  }

  /** `isMergeCommit` says whether a commit is the tip that some merge left. */
  async fetchLanding(merge: Merge, own: readonly Commit[], isMergeCommit: (sha: string) => boolean): Promise<Landing> {
    if (!merge.mergeCommit) throw unusableAnswer('The forge names no commit that landed');
    const top = await this.at(merge.mergeCommit);
    const isOwn = (sha: string): boolean => own.some((commit) => commit.sha === sha);
    // A rebase copies each commit but the merges, in order, with its message.
    const originals = own.filter((commit) => !commit.merge).map(({ message }) => headlineOf(message));
    const isCopy = ({ parents, message }: HistoryCommit): boolean => {
      const index = parents.length === 1 ? originals.indexOf(headlineOf(message)) : -1;
      return index >= 0 && originals.splice(index, 1).length > 0;
    };
    const commits: [HistoryCommit, ...HistoryCommit[]] = [top];
    const isRebase = !isOwn(top.sha) && isCopy(top);
    for (let last = top; ; ) {
      const onto = isOwn(last.sha) ? last.parents.findLast((parent) => !isOwn(parent)) : last.parents[0];
      const next = onto ?? last.parents[0];
      if (next === undefined) throw unusableAnswer(`The commit ${shortSha(last.sha)} has no parent`);
      const goesOn = !onto || (isRebase && originals.length > 0 && !isMergeCommit(onto) && isCopy(await this.at(onto)));
      if (!goesOn) return { onto: next, commits };
      last = await this.at(next);
      commits.push(last);
    }
  }

  /** For a merge into another branch, only the commits' own dates tell where the default branch was. */
  async tipAt({ tip }: DefaultBranch, time: Instant): Promise<string> {
    let oldest: string = tip;
    for await (const { sha, committedAt } of this.firstParents(tip)) {
      oldest = sha;
      if (!isAfter(committedAt, time)) break;
    }
    return oldest;
  }

  async #read(sha: string): Promise<HistoryCommit> {
    if (!this.#commits.has(sha))
      for (const commit of await this.#history.readCommits(sha)) this.#commits.set(commit.sha, commit);
    const commit = this.#commits.get(sha);
    if (!commit) throw unusableAnswer(`The forge does not show the commit ${shortSha(sha)}`);
    return commit;
  }
}
