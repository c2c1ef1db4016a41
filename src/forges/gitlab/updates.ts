// How a merge request stands with its base, and which rebases brought it there.
import * as z from 'zod';
import type { ChangedFile, Commit } from '../../core/evidence/evidence.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { type Instant, instantOf, isAfter } from '../../core/time.ts';
import type { Prospect } from '../forge.ts';
import { onStatus } from '../http/error.ts';
import { mayBeWriter, type StepBack } from '../updates.ts';
import { fetchPatches, FileDiff, type StoredDiff } from './diffs.ts';
import { obstacleIn } from './merge-state.ts';
import type { GitLabNote } from './notes.ts';
import { readBranchTip } from './repository.ts';
import type { MergeRequest, Version } from './request.ts';

interface Sources {
  readonly commits: () => Promise<readonly Commit[]>;
  readonly notes: () => Promise<readonly GitLabNote[]>;
  readonly stored: () => Promise<StoredDiff>;
  readonly files: () => Promise<readonly ChangedFile[]>;
}

const PUSH = /^added \d+ commits?\b/;

/** GitLab stores a diff for each push, and then notes who pushed. */
export function stepBackOf(request: MergeRequest, { commits, notes, stored, files }: Sources): StepBack {
  return async (head) => {
    const versions = await request.versions();
    const index = versions.findIndex(({ head_commit_sha }) => head_commit_sha === head);
    const [next, pushed, before] = [versions[index - 1], versions[index], versions[index + 1]];
    if (!pushed || !before?.head_commit_sha || before.base_commit_sha === pushed.base_commit_sha) return null;
    const pushes = (await notes()).filter(
      ({ system, body, createdAt }) =>
        system &&
        PUSH.test(body) &&
        !isAfter(secondOf(pushed.created_at), createdAt) &&
        !(next && !isAfter(secondOf(next.created_at), createdAt)),
    );
    const own = await commits();
    if (pushes.length === 0 || !pushes.every(({ author }) => mayBeWriter(author.login, request.change, own)))
      return null;
    const patches = await fetchPatches(
      request,
      [{ sequence: 0, at: pushed.created_at }],
      await stored(),
      await files(),
    );
    const [seen] = patches?.reviewed ?? [];
    const isSame = seen?.commit === before.head_commit_sha && seen.digest === patches?.head;
    const isProven = isSame && (await keepsEditsInPlace(request, await stored(), before, pushed));
    return isProven ? { head: before.head_commit_sha, arrivedAt: before.created_at } : null;
  };
}

const Comparison = z.object({ compare_timeout: z.boolean(), diffs: z.array(FileDiff) });

/** An edit that was moved between like lines gives the same patch. So each edited file must gain just what the base did. */
async function keepsEditsInPlace(
  { api }: MergeRequest,
  { diffs }: StoredDiff,
  before: Version,
  after: Version,
): Promise<boolean> {
  const edited = diffs.filter((file) => !file.new_file && !file.deleted_file && file.diff !== '');
  const paths = new Set(edited.flatMap(({ old_path, new_path }) => [old_path, new_path]));
  async function gainsOf(side: 'base_commit_sha' | 'head_commit_sha'): Promise<string | null> {
    const path = `${api.repoPath}/repository/compare?from=${before[side]}&to=${after[side]}&straight=true`;
    const comparison = await api.http.get(path, Comparison);
    const gains = comparison.diffs.filter(({ new_path }) => paths.has(new_path));
    if (comparison.compare_timeout || gains.some(({ diff }) => diff === '')) return null;
    return JSON.stringify(gains.map(({ new_path, diff }) => [new_path, diff.replace(/(?<=^|\n)@@ [^\n]*/g, '@@')]));
  }
  if (paths.size === 0) return true;
  const [offered, taken] = await Promise.all([gainsOf('base_commit_sha'), gainsOf('head_commit_sha')]);
  return offered !== null && offered === taken;
}

/** A note's time has no fraction. */
function secondOf(at: Instant): Instant {
  return instantOf(Math.floor(Date.parse(at) / 1000) * 1000);
}

export async function fetchBehind({ api, change }: MergeRequest, tip: Sha): Promise<number> {
  const path = `${api.repoPath}/repository/compare?from=${change.head}&to=${tip}`;
  return (await api.http.get(path, z.object({ commits: z.array(z.unknown()) }))).commits.length;
}

/** The gate's own status can be the cause of these. */
const AWAITS_STATUS = ['ci_must_pass', 'status_checks_must_pass'];

/** `defaultTip` came with the policy. */
export async function fetchProspect(request: MergeRequest, defaultTip: Sha | null): Promise<Prospect> {
  const { api, row, change } = request;
  const hasTrain = (await request.project()).merge_trains_enabled === true;
  const tip = (change.base === change.defaultBranch && defaultTip) || (await readBranchTip(api, api.repo, change.base));
  const car = `${api.repoPath}/merge_trains/merge_requests/${change.number}`;
  const isQueued = hasTrain && (await api.http.get(car, z.object({})).catch(onStatus([404], null))) !== null;
  const obstacle = AWAITS_STATUS.includes(row.detailed_merge_status) ? null : obstacleIn(row, hasTrain);
  return {
    isBehind: (await request.versions())[0].base_commit_sha !== tip,
    obstacle: obstacle === 'protection' || obstacle === 'behind' ? obstacle : null,
    queue: isQueued ? 'joined' : hasTrain ? 'open' : null,
  };
}
