// A train's commit may be squashed or rebased, so its parents say nothing. The train's list says what is in it.
import * as z from 'zod';
import type { Sha } from '../../core/evidence/sha.ts';
import { Instant } from '../../core/time.ts';
import type { GroupReading } from '../forge.ts';
import { unusableAnswer } from '../http/error.ts';
import { remembering } from '../remembering.ts';
import type { Environment } from '../site.ts';
import { type GitLabApi, readPaged } from './api.ts';
import { versionAt } from './diffs.ts';
import { readPipelines } from './pipelines.ts';
import { postStatus, publishedStatusOf } from './publishing.ts';
import { readBranchTip, readProject } from './repository.ts';
import { PipelineRow, readVersions } from './request.ts';
import { checksOfResponses, readStatusChecks } from './status-checks.ts';

const Car = z.object({
  status: z.string(),
  created_at: Instant,
  merge_request: z.object({ iid: z.int() }),
  pipeline: PipelineRow.nullable(),
});
type Car = z.infer<typeof Car>;

const Comparison = z.object({
  /** It also means that the list was cut off. */
  compare_timeout: z.boolean(),
  diffs: z.array(z.object({ old_path: z.string(), new_path: z.string() })),
});

export async function readGroup(
  api: GitLabApi,
  commit: Sha,
  base: string | undefined,
  env: Environment,
): Promise<GroupReading> {
  const project = await readProject(api);
  const branch = base ?? project.default_branch ?? 'HEAD';
  const train = `${api.repoPath}/merge_trains/${encodeURIComponent(branch)}`;
  const active = project.merge_trains_enabled
    ? await readPaged(api, 'cars of the train', `${train}?scope=active&sort=asc`, Car)
    : [];
  const cars = carsUpTo(commit, active);
  const carAt = (sha: Sha): Car | undefined => cars.find(({ pipeline }) => pipeline?.sha === sha);
  const pathOf = ({ merge_request }: Car): string => `${api.repoPath}/merge_requests/${merge_request.iid}`;
  const tested = remembering((sha: Sha) =>
    readPipelines(api, env, sha, [carAt(sha)?.pipeline ?? []].flat(), async () => true),
  );

  /** A merge train's car does not name its head. It is the head that the merge request had when it joined the train. */
  async function fetchEntry(car: Car): Promise<GroupReading['entries'][number]> {
    const { iid: number } = car.merge_request;
    const head = versionAt(await readVersions(api, pathOf(car)), car.created_at)?.head_commit_sha;
    if (!head || !car.pipeline) throw unusableAnswer(`GitLab does not say at which head !${number} joined the train`);
    return { number, head, commit: car.pipeline.sha };
  }

  return {
    entries: await Promise.all(cars.map(fetchEntry)),
    async checks(sha) {
      const car = carAt(sha);
      // External status checks answer for the merge request, and never for a train's commit.
      const [{ checks }, responses] = await Promise.all([
        tested(sha),
        car ? readStatusChecks({ api, path: pathOf(car), project: async () => project }) : [],
      ]);
      return [...checks, ...checksOfResponses(responses)];
    },
    async paths() {
      // A car that is already merging cannot be stopped, and is about to become the base.
      const [last] = await api.http.get(`${train}?scope=complete&per_page=1`, z.array(Car));
      const from = (last?.status === 'merging' && last.pipeline?.sha) || (await readBranchTip(api, api.repo, branch));
      const path = `${api.repoPath}/repository/compare?straight=true&from=${from}&to=${commit}`;
      const { compare_timeout: isCut, diffs } = await api.http.get(path, Comparison);
      if (isCut) throw unusableAnswer("GitLab cut off the train's diff");
      return [...new Set(diffs.flatMap(({ old_path, new_path }) => [old_path, new_path]))];
    },
    publishedStatus: async () => (cars.length > 0 ? publishedStatusOf(await tested(commit), []) : null),
    publishStatus: async (status) => (cars.length > 0 ? postStatus(api, await tested(commit), status) : undefined),
  };
}

/** Empty unless all are fresh: the commit of any other was built on a train that has since changed. */
function carsUpTo(commit: Sha, active: readonly Car[]): Car[] {
  const cars = active.slice(0, active.findIndex(({ pipeline }) => pipeline?.sha === commit) + 1);
  return cars.every(({ status }) => status === 'fresh') ? cars : [];
}
