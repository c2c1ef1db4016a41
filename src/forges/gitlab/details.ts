// One GraphQL query, for what REST does not say: who is a bot, who edited a note, whose a commit is.
import * as z from 'zod';
import { expectShape } from '../http/client.ts';
import { PAGE_INFO } from '../paging.ts';
import { allNodes, type GitLabApi, hidden, notSettled, PAGE, ConnectionPage, query, USER, User } from './api.ts';

const SIGNER = 'user { username }';

const LISTS = {
  notes: `nodes { id system body createdAt lastEditedAt lastEditedBy { username } author { ${USER} }
    discussion { id } position { filePath } resolvable resolved resolvedBy { ${USER} } }`,
  commits: `nodes { sha message authorEmail committerEmail author { username } signature { verificationStatus
    ... on GpgSignature { ${SIGNER} } ... on SshSignature { ${SIGNER} } ... on X509Signature { ${SIGNER} } } }`,
  committers: 'nodes { username }',
  approvedBy: `nodes { ${USER} publicEmail }`,
  reviewers: `nodes { ${USER} mergeRequestInteraction { reviewState } }`,
  labels: 'count nodes { title updatedAt }',
};
type ListName = keyof typeof LISTS;

const Position = { diffHeadSha: z.string().nullable(), targetBranch: z.string() };

const Summary = z.object({
  ...Position,
  author: User,
  commitCount: z.int().nullable(),
  userNotesCount: z.int().nullable(),
  resolvableDiscussionsCount: z.int().nullable(),
  diffStats: z.array(z.object({ path: z.string(), additions: z.int(), deletions: z.int() })).nullable(),
});
const SUMMARY = `author { ${USER} } commitCount userNotesCount resolvableDiscussionsCount
  diffStats { path additions deletions }`;

export interface Details extends z.infer<typeof Summary> {
  /** Every node of one of the merge request's lists. */
  list<T>(name: ListName, what: string, node: z.ZodType<T>): Promise<T[]>;
}

const Answer = z.object({
  project: z.object({ mergeRequest: z.looseObject(Position).nullable() }).nullable(),
});

export function movedWhileRead(): Error {
  return notSettled('The head or the base moved while the merge request was being read');
}

export async function readDetails(api: GitLabApi, number: number): Promise<Details> {
  async function ask(fields: string, after?: string): Promise<Record<string, unknown>> {
    const text = `query($repo: ID!, $iid: String!, $after: String) { project(fullPath: $repo) {
      mergeRequest(iid: $iid) { diffHeadSha targetBranch ${fields} } } }`;
    const { project } = await query(api, text, { repo: api.repo, iid: String(number), after }, Answer);
    if (!project?.mergeRequest) throw hidden("the merge request's details");
    return project.mergeRequest;
  }
  const pageOf = (name: ListName): string => `${name}(first: ${PAGE}, after: $after) { ${PAGE_INFO} ${LISTS[name]} }`;
  const first = await ask([SUMMARY, ...(Object.keys(LISTS) as ListName[]).map(pageOf)].join(' '));
  const pageIn = (answer: Record<string, unknown>, name: ListName): ConnectionPage | null =>
    expectShape(ConnectionPage.nullable(), answer[name]);

  return {
    ...expectShape(Summary, first),
    list: async (name, what, node) =>
      allNodes(what, node, pageIn(first, name), async (after) => {
        const next = await ask(pageOf(name), after);
        if (next.diffHeadSha !== first.diffHeadSha || next.targetBranch !== first.targetBranch) throw movedWhileRead();
        return pageIn(next, name);
      }),
  };
}
