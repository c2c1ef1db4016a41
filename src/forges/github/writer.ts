import * as z from 'zod';
import { Sha } from '../../core/evidence/sha.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { Instant } from '../../core/time.ts';
import { Comparison } from '../comparison.ts';
import type { Connection } from '../forge.ts';
import { parseJson } from '../http/client.ts';
import { ForgeError, unusableAnswer } from '../http/error.ts';
import { answerTo, type RefusalKind, type MergeState, type WriteAnswer, type Writer } from '../writer.ts';
import { at, Envelope, type GitHubApi, isRateLimit, openApi, take, ACTOR, UnknownField } from './api.ts';
import { PAGE } from './lists.ts';
import { Actor, Oid, STATES } from './pull.ts';

/** GitHub gives one status, 405, and one error type, UNPROCESSABLE, for all of these. Only its sentence tells them apart. */
const REFUSALS: readonly (readonly [RegExp, RefusalKind])[] = [
  [/branch was modified|already in progress/i, 'busy'],
  [/without `workflows?` (permission|scope)/i, 'workflows'],
  [/(merges|merge commits) are not allowed|can't be rebased/i, 'method'],
  [new RegExp(`required status check \\\\?"${GATE_STATUS}(/[^"]+)?\\\\?"`, 'i'), 'gate-status'],
];

function kindOf({ status, said }: Pick<ForgeError, 'status' | 'said'>): RefusalKind | undefined {
  return status === 409 ? 'busy' : REFUSALS.find(([sentence]) => sentence.test(said))?.[1];
}

/** An update is refused with 422 for each of these. */
const UPDATE_REFUSALS: typeof REFUSALS = [
  [/expected head sha|no new commits/i, 'busy'],
  [/merge conflict/i, 'conflict'],
  [/without `workflows?` (permission|scope)/i, 'workflows'],
  [/permission to update|protected branch|rule violations/i, 'forbidden'],
];

/** What GITHUB_TOKEN pushes starts no workflow. */
const ACTIONS = 'github-actions';

const STACK_FIELD = 'stackEntry';

const mergeStateQuery = (knowsStacks: boolean): string => `query($owner: String!, $name: String!, $number: Int!) {
  viewer { login }
  repository(owner: $owner, name: $name) {
    defaultBranchRef { target { oid } }
    pullRequest(number: $number) {
      id number title body state headRefOid baseRefName baseRef { target { oid } } mergeStateStatus isMergeQueueEnabled
      mergeQueueEntry { enqueuer ${ACTOR} } mergeCommit { oid } mergedBy ${ACTOR}
      ${knowsStacks ? `${STACK_FIELD} { position }` : ''}
    } } }`;

const Ref = z.object({ target: Oid });
const Inspected = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.object({
    defaultBranchRef: Ref,
    pullRequest: z.object({
      id: z.string(),
      number: z.int(),
      title: z.string(),
      body: z.string(),
      state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
      headRefOid: Sha,
      baseRefName: z.string(),
      baseRef: Ref.nullable(),
      mergeStateStatus: z.string(),
      isMergeQueueEnabled: z.boolean(),
      mergeQueueEntry: z.object({ enqueuer: Actor }).nullable(),
      mergeCommit: Oid.nullable(),
      mergedBy: Actor,
      stackEntry: z.object({}).nullish(),
    }),
  }),
});

/** GitHub lets an account with the right to bypass merge a blocked change, unasked. Any unlisted state blocks. */
const OBSTACLES: Readonly<Record<string, MergeState['obstacle']>> = {
  CLEAN: null,
  HAS_HOOKS: null,
  UNSTABLE: null,
  UNKNOWN: 'computing',
  // The next judgement explains these two.
  DIRTY: 'computing',
  DRAFT: 'computing',
  BEHIND: 'behind',
};

const ENQUEUE = `mutation($id: ID!, $head: GitObjectID!) {
  written: enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { clientMutationId } }`;
const DEQUEUE = 'mutation($id: ID!) { written: dequeuePullRequest(input: { id: $id }) { clientMutationId } }';

const ClosedPull = z.object({
  number: z.int(),
  merged_at: Instant.nullable(),
  head: z.object({ sha: Sha }),
  base: z.object({ ref: z.string() }),
});

const MergeAnswer = z.object({ sha: Sha, merged: z.literal(true) });

export function openWriter(connection: Connection): Writer {
  const api = openApi(connection);
  const { http, repoPath } = api;
  let knowsStacks = true;

  async function inspect(number: number): Promise<MergeState> {
    const askedForStacks = knowsStacks;
    try {
      return mergeStateOf(
        take(Inspected, await api.query(mergeStateQuery(knowsStacks), { ...api.repository, number })),
      );
    } catch (error) {
      // An Enterprise Server that has no stacks does not know the field.
      const lacksField = error instanceof UnknownField && error.field === STACK_FIELD;
      if (!lacksField || !askedForStacks) throw error;
      knowsStacks = false;
      return inspect(number);
    }
  }

  return {
    inspect,
    merge: ({ number, head }, method, message) =>
      answerTo(async () => {
        const answer = await http.write('PUT', `${repoPath}/pulls/${number}/merge`, {
          sha: head,
          merge_method: method,
          commit_title: message?.title,
          commit_message: message?.body,
        });
        return parseJson(answer, MergeAnswer).sha;
      }, kindOf),
    update: ({ number, head }) =>
      answerTo(
        () =>
          http.write('PUT', `${repoPath}/pulls/${number}/update-branch`, { expected_head_sha: head }).then(() => null),
        ({ said }) => UPDATE_REFUSALS.find(([sentence]) => sentence.test(said))?.[1],
      ),
    retarget: ({ number }, base) =>
      answerTo(() => http.write('PATCH', `${repoPath}/pulls/${number}`, { base }).then(() => null)),
    async lastMergedFrom(branch) {
      const head = encodeURIComponent(`${api.repository.owner}:${branch}`);
      const closed = await http.get(`${repoPath}/pulls?state=closed&head=${head}`, z.array(ClosedPull));
      const pull = closed.find(({ merged_at }) => merged_at);
      return pull?.merged_at
        ? { number: pull.number, head: pull.head.sha, base: pull.base.ref, mergedAt: pull.merged_at }
        : null;
    },
    commitsBetween: (from, to) => http.get(`${repoPath}/compare/${from}...${to}?per_page=${PAGE}&page=1`, Comparison),
    queue: {
      enqueue: ({ head }, { id }) => mutate(api, ENQUEUE, { id, head }),
      dequeue: (_change, { id }) => mutate(api, DEQUEUE, { id }),
    },
  };
}

function mergeStateOf({ viewer, repository }: z.infer<typeof Inspected>): MergeState {
  const pull = repository.pullRequest;
  const { mergeQueueEntry, mergedBy, headRefOid: head, isMergeQueueEnabled: hasQueue } = pull;
  const isWriter = ({ login }: { login: string }): boolean => login.toLowerCase() === viewer.login.toLowerCase();
  const blocked = pull.mergeStateStatus in OBSTACLES ? (OBSTACLES[pull.mergeStateStatus] ?? null) : 'protection';
  const merged = { commit: pull.mergeCommit?.oid ?? null, head, by: mergedBy.login, byWriter: isWriter(mergedBy) };
  return {
    id: pull.id,
    state: STATES[pull.state],
    head,
    base: pull.baseRefName,
    baseTip: pull.baseRef?.target.oid ?? null,
    defaultTip: repository.defaultBranchRef.target.oid,
    reference: `#${pull.number}`,
    title: pull.title,
    body: pull.body,
    ...([ACTIONS, `${ACTIONS}[bot]`].includes(viewer.login) && { ciIgnoringWriter: ACTIONS }),
    hasQueue,
    queued: mergeQueueEntry && { byWriter: isWriter(mergeQueueEntry.enqueuer) },
    // A queue enforces the protection itself, on everyone.
    obstacle: pull.stackEntry ? 'stack' : hasQueue ? null : blocked,
    merged: pull.state === 'MERGED' ? merged : null,
  };
}

/** Not through `query`, which would send it again. Only an error that GitHub gives a type is a sure refusal. */
function mutate({ http, graphqlPath }: GitHubApi, query: string, variables: object): Promise<WriteAnswer> {
  return answerTo(async () => {
    const answer = await http.write('POST', graphqlPath, { query, variables });
    const { data, errors } = parseJson(answer, Envelope);
    if (errors.some(isRateLimit)) throw http.rateLimited(answer);
    if (at(data, 'written')) return null;
    const { type = '', message = 'nothing' } = errors[0] ?? {};
    const said = http.quote(message).replace(/\.$/, '');
    if (!/^(UNPROCESSABLE|FORBIDDEN|NOT_FOUND)/.test(type)) throw unusableAnswer(`GitHub reported: ${said}`);
    const kind = type.startsWith('UNPROCESSABLE') ? 'invalid' : 'forbidden';
    throw new ForgeError(`GitHub reported: ${said}.`, 'Fix what it names.', { kind, said });
  }, kindOf);
}
