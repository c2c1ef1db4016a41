// One merged pull request, read by the same collectors as an open one.
import * as z from 'zod';
import type { Review } from '../../../core/evidence/evidence.ts';
import { Sha } from '../../../core/evidence/sha.ts';
import { type Instant, instantOf } from '../../../core/time.ts';
import { once, valueOf } from '../../collecting.ts';
import type { Collectors, Connection } from '../../forge.ts';
import type { Landing, Merge, MergedChange } from '../../history.ts';
import { onStatus } from '../../http/error.ts';
import { type GiteaApi, readDiff, User } from '../api.ts';
import { hasLandedAs } from '../landing.ts';
import { Pull, readCommits } from '../pull.ts';
import { readPull } from '../reading.ts';
import { type ReviewRow, readReviewRows } from '../reviews.ts';
import { readTimeline, type GiteaTimeline } from '../timeline.ts';

const Described = z.object({ ...Pull.shape, body: z.string(), merged_by: User });
const PullRef = z.tuple([z.object({ object: z.object({ sha: Sha }) })]);

export async function readMerged(api: GiteaApi, connection: Connection, merge: Merge): Promise<MergedChange> {
  const { http, repoPath } = api;
  const { number } = merge;
  const described = http.get(`${repoPath}/pulls/${number}`, Described);
  const timeline = once(() => readTimeline(api, number, async () => (await described).updated_at));
  // The pull request reports its branch's live tip. Its ref stays, unless a push raced the merge.
  const [pull, [{ object: ref }], asOf] = await Promise.all([
    described,
    http.get(`${repoPath}/git/refs/pull/${number}/head`, PullRef),
    timeline().then((events) => momentOf(events, merge)),
  ]);
  const commits = once(() => readCommits(api, number));
  const matchesRef = async (landing: Landing): Promise<boolean> =>
    hasLandedAs(
      api,
      await readDiff(api, `pulls/${number}`),
      landing.commits.map(({ sha }) => sha),
      commits,
    );

  /** The merged head, if the base's history contains it. After a squash or a rebase it does not. */
  async function headIn({ commits: [top] }: Landing): Promise<Sha | undefined> {
    const candidate = top.parents[1] ?? top.sha;
    return candidate === ref.sha ? ref.sha : (await commits()).find(({ sha }) => sha === candidate)?.sha;
  }

  const asOfMerge = ({ reviews, requiredChecks, ...today }: Collectors): Collectors => ({
    ...today,
    reviews: reviews && (async () => withAccessThen(await reviews(), await readReviewRows(api, number, timeline))),
    requiredChecks: requiredChecks && (() => requiredChecks().catch(onStatus([404], []))),
  });

  return {
    description: pull.body,
    mergedBy: pull.merged_by.login,
    commits,
    async open(landed, policyFile) {
      const landing = valueOf(landed);
      const proven = await headIn(landing);
      if (!proven && !(await matchesRef(landing))) return null;
      const sha = proven ?? ref.sha;
      const merged = { ...pull, changed_files: null, head: { ...pull.head, sha } };
      const reading = await readPull(api, connection, number, Promise.resolve(merged), Promise.resolve(policyFile));
      const isMergeOfRef = proven === ref.sha && landing.commits[0].sha !== ref.sha;
      return {
        ...reading,
        asOf,
        collectors: (needs) => asOfMerge(reading.collectors(needs)),
        hasLandedIntact: async () => !isMergeOfRef || matchesRef(landing),
      };
    },
  };
}

/** Within the merge's second, the order of the timeline tells what came first. */
function momentOf(timeline: GiteaTimeline, { mergedAt }: Merge): Instant {
  const event = timeline.find(({ type }) => type === 'merge_pull');
  const second = Date.parse(mergedAt);
  return event && Date.parse(event.created_at) === second ? event.at : instantOf(second + 999);
}

/** `official` says that the reviewer could write at the time. A later verdict or a new request clears it. */
function withAccessThen(reviews: readonly Review[], rows: readonly ReviewRow[]): Review[] {
  return reviews.map((review) => {
    const row = rows.find(({ id }) => id === review.sequence);
    if (row?.official) return { ...review, canWrite: true };
    if (row?.state !== 'APPROVED') return review;
    const mayBeCleared = rows.some(
      ({ id, user, state }) => id > row.id && user?.id === row.user?.id && state !== 'COMMENT',
    );
    return review.canWrite === false && !mayBeCleared ? review : { ...review, canWrite: null };
  });
}
