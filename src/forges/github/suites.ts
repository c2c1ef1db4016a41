// A commit's check suites and their runs, as GitHub gives them.
import * as z from 'zod';
import type { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import { ForgeError, onStatus, unusableAnswer } from '../http/error.ts';
import { isFailure } from './answer.ts';
import { at, type GitHubApi, take, tolerating } from './api.ts';
import { checkRuns, checkSuites } from './check-queries.ts';
import { fetchAllNodes } from './lists.ts';
import { selectCommit, selectNode } from './selecting.ts';

const progress = { status: z.string(), conclusion: z.string().nullable() };
const CheckRun = z.object({
  ...progress,
  databaseId: z.number().nullish(),
  name: z.string(),
  startedAt: Instant.nullable(),
  completedAt: Instant.nullable(),
  detailsUrl: z.string().nullish(),
});
export type CheckRun = z.infer<typeof CheckRun>;

const Listed = z.object({
  ...progress,
  id: z.string(),
  url: z.string().nullish(),
  createdAt: Instant,
  /** Null where the app is private or deleted. */
  app: z.object({ databaseId: z.int().nullable(), slug: z.string() }).nullable(),
  workflowRun: z
    .object({
      databaseId: z.number().nullish(),
      event: z.string(),
      workflow: z.object({ databaseId: z.int().nullable(), resourcePath: z.string() }),
    })
    .nullable(),
  checkRuns: z.unknown(),
});
export type Suite = z.infer<typeof Listed> & { readonly runs: readonly CheckRun[]; readonly maybeOtherPull?: true };

/** Every suite of a commit, with every run. `commit` holds its `commitChecks` fields. */
export async function fetchSuites(api: GitHubApi, sha: Sha, commit: unknown): Promise<Suite[]> {
  if (take(z.string(), at(commit, 'oid')) !== sha)
    throw unusableAnswer('GitHub gave the checks of a commit other than the head');
  if (isFailure(at(commit, 'checkSuites'), 'FORBIDDEN'))
    throw new ForgeError(
      'The token may not read Checks (checkSuites).',
      'Give it "Checks: read". A fine-grained personal access token cannot be given Checks: use a classic one, or an App.',
      { kind: 'forbidden' },
    );
  const pageIn = (data: unknown): unknown => tolerating(at(data, 'checkSuites'), 'app', 'FORBIDDEN');
  const suites = await fetchAllNodes('check suites', Listed, pageIn(commit), async (page, attempt) =>
    pageIn(await selectCommit(api, sha, checkSuites(page), attempt)),
  );
  const fetchRuns = ({ id, checkRuns: firstPage }: z.infer<typeof Listed>): Promise<CheckRun[]> =>
    fetchAllNodes('check runs', CheckRun, firstPage, async (page, attempt) =>
      at(await selectNode(api, id, 'CheckSuite', checkRuns(page), attempt), 'checkRuns'),
    );
  return Promise.all(suites.map(async (suite) => ({ ...suite, runs: await fetchRuns(suite) })));
}

const WorkflowRun = z.object({ run_attempt: z.int().positive().default(1), head_branch: z.string().nullable() });

/** What only REST says of a suite's workflow run on every server. Null where the token may not read it. */
export async function fetchWorkflowRun(
  { http, repoPath }: GitHubApi,
  { workflowRun }: Suite,
): Promise<z.infer<typeof WorkflowRun> | null> {
  if (!workflowRun?.databaseId) return null;
  return http.get(`${repoPath}/actions/runs/${workflowRun.databaseId}`, WorkflowRun).catch(onStatus([403, 404], null));
}
