// Which pull requests an event is about. Nothing in a payload is evidence: each is then read afresh.
import * as z from 'zod';
import { Sha } from '../core/evidence/sha.ts';
import { connect } from '../forges/index.ts';
import { parseRepoUrl } from '../forges/urls.ts';
import { eventPayload, readerEnv, repositoryUrl, runner, variable } from './job.ts';

const Run = z.object({
  event: z.string().optional(),
  head_branch: z.string().nullish(),
  head_repository: z.object({ full_name: z.string() }).nullish(),
  pull_requests: z.array(z.object({ number: z.int(), base: z.object({ repo: z.object({ id: z.int() }) }) })).nullish(),
});

const Event = z.object({
  repository: z.object({ id: z.int().optional() }).nullish(),
  pull_request: z.object({ number: z.int(), base: z.object({ sha: Sha }), head: z.object({ sha: Sha }) }).nullish(),
  issue: z.object({ number: z.int(), pull_request: z.object({}).nullish() }).nullish(),
  merge_group: z.object({ base_sha: Sha, head_sha: Sha, base_ref: z.string() }).nullish(),
  workflow_run: Run.nullish(),
  check_suite: Run.nullish(),
});

export function readEvent(): z.infer<typeof Event> {
  return Event.parse(eventPayload());
}

/** Null if the event does not say, as a schedule does not. */
export async function fetchEventNumbers(): Promise<number[] | null> {
  const { repository, pull_request: pull, issue, workflow_run, check_suite } = readEvent();
  if (pull) return [pull.number];
  if (issue) return issue.pull_request ? [issue.number] : [];
  const run = workflow_run ?? check_suite;
  if (!run) return null;
  // The list has pull requests into other repositories too, and none from a fork.
  const listed = (run.pull_requests ?? []).filter(({ base }) => base.repo.id === repository?.id);
  if (listed.length > 0) return listed.map(({ number }) => number);
  if (!run.head_branch) return null;
  const env = { ...runner, ...readerEnv() };
  const reader = await connect(parseRepoUrl(repositoryUrl(), env), env);
  const found = await reader.findChanges(
    run.head_repository?.full_name ?? variable('GITHUB_REPOSITORY'),
    run.head_branch,
  );
  // A review is always of some pull request, and may have ended its green.
  return found.length === 0 && run.event === 'pull_request_review' ? null : found;
}
