// Following the writer's updates of a branch back to the heads that were reviewed.
import type { Change, Commit, History } from '../core/evidence/evidence.ts';
import { sameLogin } from '../core/evidence/people.ts';
import type { Sha } from '../core/evidence/sha.ts';
import type { Needs } from '../core/policy/needs.ts';
import type { Instant } from '../core/time.ts';
import { observe } from './collecting.ts';
import type { Push } from './pushes.ts';

export type EarlierHead = NonNullable<History['updatedFrom']>[number];

/** Gives the head that `head` is an update of, with the patch proven the same. Null if it is no such update. */
export type StepBack = (head: Sha) => Promise<EarlierHead | null>;

/** Each costs a few requests. */
const MAX_UPDATES = 20;

/** A proof that cannot be read ends the chain, so that the reviews before it are stale. */
export async function withUpdates(
  history: History,
  { head }: Change,
  needs: Needs,
  stepBack: StepBack,
): Promise<History> {
  const updatedFrom: EarlierHead[] = [];
  while (needs.followsUpdates && updatedFrom.length < MAX_UPDATES) {
    const step = await observe(() => stepBack(updatedFrom.at(-1)?.head ?? head));
    if (!step.observed || !step.value) break;
    updatedFrom.push(step.value);
  }
  return updatedFrom.length > 0 ? { ...history, updatedFrom } : history;
}

/** A reader is not told which account is the writer's. It is one that neither opened nor wrote the pull request. */
export function mayBeWriter(login: string | null, change: Change, commits: readonly Commit[]): boolean {
  const authors = [change.author.login, ...commits.flatMap(({ merge, author }) => (merge || !author ? [] : author))];
  return login !== null && !authors.some((author) => sameLogin(author, login));
}

interface MergeProofs {
  readonly commits: () => Promise<readonly Commit[]>;
  readonly pushes: () => Promise<readonly Push[]>;
  readonly isClean: (merge: Commit) => Promise<boolean>;
  readonly firstParent: (merge: Commit) => Promise<Sha | undefined>;
  readonly arrivalOf: (head: Sha) => Promise<Instant | null>;
}

/** For a forge that updates a branch by merging the base into it. */
export function backThroughMerges(change: Change, proofs: MergeProofs): StepBack {
  return async (sha) => {
    const commits = await proofs.commits();
    const commit = commits.find((each) => each.sha === sha);
    if (!commit?.merge || !mayBeWriter(commit.author, change, commits)) return null;
    // Anyone can type another's address into a commit, so the forge's record of the push counts where there is one.
    const pushes = await observe(proofs.pushes);
    if (pushes.observed && pushes.value.some(({ after, by }) => after === sha && !mayBeWriter(by, change, commits)))
      return null;
    const head = (commit.cleanBaseMerge ?? (await proofs.isClean(commit))) && (await proofs.firstParent(commit));
    return head ? { head, arrivedAt: await proofs.arrivalOf(head) } : null;
  };
}
