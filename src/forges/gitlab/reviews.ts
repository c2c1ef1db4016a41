// GitLab has no review objects. System notes give the history of verdicts, and the live lists say which still count.
import * as z from 'zod';
import { latestVerdicts } from '../../core/evidence/currency.ts';
import type { Account, Review } from '../../core/evidence/evidence.ts';
import { Instant } from '../../core/time.ts';
import { expectShape } from '../http/client.ts';
import { ForgeError } from '../http/error.ts';
import { notSettled, User } from './api.ts';
import { versionAt } from './diffs.ts';
import { readWriteAccess } from './members.ts';
import type { GitLabNote } from './notes.ts';
import type { MergeRequest } from './request.ts';

type Verdict = Pick<Review, 'author' | 'at' | 'sequence' | 'dismissal'> & {
  readonly state: 'approved' | 'changes-requested';
};

const VERDICTS = new Map<string, Verdict['state']>([
  ['approved this merge request', 'approved'],
  ['requested changes', 'changes-requested'],
]);

const Approvals = z.object({
  approved_by: z.array(z.object({ user: z.object({ id: z.int() }), approved_at: Instant.nullish() })),
});

const Interaction = z.object({ mergeRequestInteraction: z.object({ reviewState: z.string().nullable() }).nullable() });
const Reviewer = z.unknown().transform((node) => ({
  account: expectShape(User, node),
  objects: expectShape(Interaction, node).mergeRequestInteraction?.reviewState === 'REQUESTED_CHANGES',
}));

export async function fetchReviews(request: MergeRequest, notes: readonly GitLabNote[]): Promise<Review[]> {
  const details = await request.details();
  const [approvers, reviewers, versions] = await Promise.all([
    details.list('approvedBy', 'approvers', User),
    details.list('reviewers', 'reviewers', Reviewer),
    request.versions(),
  ]);
  const noted = verdictsIn(
    notes.filter(({ system }) => system),
    request.change.author,
  );
  const [verdicts, access] = await Promise.all([
    withLiveApprovals(request, noted, approvers),
    readWriteAccess(request.api, [...approvers, ...noted.map(({ author }) => author)]),
  ]);
  const reviews = verdicts.map(
    (verdict): Review => ({
      ...verdict,
      state: verdict.dismissal ? 'dismissed' : verdict.state,
      commit: versionAt(versions, verdict.at)?.head_commit_sha ?? null,
      // The list of members can leave out those of a private group, whose objection must still hold.
      ...(access.get(verdict.author.id) ?? { canWrite: verdict.state === 'approved' ? false : null }),
      body: '',
      editedAt: null,
      otherEditors: [],
    }),
  );
  expectObjections(request, reviews, reviewers);
  return reviews;
}

function verdictsIn(systemNotes: readonly GitLabNote[], opener: Account): Verdict[] {
  const verdicts: Verdict[] = [];
  const latestIndex = new Map<string, number>();
  for (const note of systemNotes) {
    const { author, createdAt: at, id: sequence } = note;
    for (const [login, was] of endedBy(note)) {
      const index = latestIndex.get(login) ?? -1;
      const verdict = verdicts[index];
      // A reviewer can be added and removed again. When the author or a bot does that, it undoes no earlier removal.
      const isNews = !verdict?.dismissal || (was === 'changes-requested' && !author.bot && author.id !== opener.id);
      if (verdict?.state === was && isNews)
        verdicts[index] = { ...verdict, dismissal: { at, was, by: author.id === null ? null : author } };
    }
    const state = VERDICTS.get(note.body);
    if (state) latestIndex.set(author.login, verdicts.push({ author, at, sequence, state }) - 1);
  }
  return verdicts;
}

/** Whose verdict of which kind a system note ends. Asking a reviewer again, or a bypass, ends no objection. */
function endedBy({ body, author }: GitLabNote): [login: string, was: Verdict['state']][] {
  if (body === 'unapproved this merge request') return [[author.login, 'approved']];
  const namesAfter = (phrase: string): string[] => body.split(phrase)[1]?.match(/(?<=@)[\w.-]*[\w-]/g) ?? [];
  if (body.startsWith('reset approvals from ')) return namesAfter(' from ').map((login) => [login, 'approved']);
  return /^(requested review from|removed review request for) @/.test(body)
    ? namesAfter('removed review request for ').map((login) => [login, 'changes-requested'])
    : [];
}

/**
 * Only the live list shows that an approval still counts. A worker writes the note, perhaps after a push that followed
 * the approval, so the note dates it only on a GitLab too old to give `approved_at`.
 */
async function withLiveApprovals(
  { api, path }: MergeRequest,
  noted: readonly Verdict[],
  approvers: readonly Account[],
): Promise<Verdict[]> {
  const dated = approvers.length > 0 ? (await api.http.get(`${path}/approvals`, Approvals)).approved_by : [];
  const lastOf = new Map(noted.map((verdict) => [verdict.author.id, verdict]));
  const superseded = new Set<Verdict>();
  const live = approvers.map((author, index): Verdict => {
    const last = lastOf.get(author.id);
    const note = last?.state === 'approved' && !last.dismissal ? last : undefined;
    const approval = dated.find(({ user }) => user.id === author.id);
    const at = approval && (approval.approved_at ?? note?.at);
    if (!at) throw notSettled(`GitLab does not say when ${author.login} approved`);
    if (note) superseded.add(note);
    return { author, at, state: 'approved', sequence: note?.sequence ?? Number.MAX_SAFE_INTEGER - index };
  });
  // Nothing says when these ended, so they count at no time.
  const past = noted
    .filter((verdict) => !superseded.has(verdict))
    .map(
      (verdict): Verdict =>
        verdict.state === 'approved'
          ? { dismissal: { at: verdict.at, was: 'approved', by: null }, ...verdict }
          : verdict,
    );
  return [...past, ...live];
}

/** A request for changes that GitLab shows elsewhere must not be lost because its note is missing. */
function expectObjections(
  { row }: MergeRequest,
  reviews: readonly Review[],
  reviewers: readonly z.infer<typeof Reviewer>[],
): void {
  const objectors = latestVerdicts(reviews)
    .filter(({ state }) => state === 'changes-requested')
    .map(({ author }) => author.id);
  const unnoted = reviewers.find(({ account, objects }) => objects && !objectors.includes(account.id));
  if (unnoted || (row.detailed_merge_status === 'requested_changes' && objectors.length === 0)) {
    throw new ForgeError(
      `GitLab says that ${unnoted?.account.login ?? 'someone'} requested changes, but no note records it.`,
      'Have them approve, or remove them as a reviewer.',
    );
  }
}
