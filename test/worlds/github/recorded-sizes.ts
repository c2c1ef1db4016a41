// Pull requests of the sizes seen in recorded GitHub answers: 95 from DefinitelyTyped-tools at a7583ea. Those have
// few check suites, so the upper figures for suites are set higher: a recorded head of neovim has 11.
import type { GitHubWorld } from './world.ts';

/** The least, the median, the 90th percentile and the largest. */
const SIZES = {
  reviews: [0, 1, 5, 44],
  comments: [0, 4, 11, 39],
  commits: [1, 1, 4, 24],
  files: [1, 2, 7, 352],
  labels: [0, 3, 5, 6],
  suites: [1, 2, 11, 30],
  statuses: [0, 0, 1, 2],
};
const SHARES = [0, 0.5, 0.9, 1];
/** Each list takes its own rank, so that no one pull request is the largest in all. */
const STRIDES = [7, 11, 13, 17, 19, 23, 29];

/** Sizes grow by a constant factor between two known shares. */
function sizeAt(known: number[], share: number): number {
  const index = SHARES.findLastIndex((each) => each <= share);
  const along = (share - SHARES[index]) / (SHARES[index + 1] - SHARES[index]);
  return Math.floor((known[index] + 1) * ((known[index + 1] + 1) / (known[index] + 1)) ** along + 1e-9) - 1;
}

const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Opens `count` pull requests, each with a green `test` and alice's approval, in the worlds by turns. */
export async function openRecordedSizes(where: GitHubWorld | GitHubWorld[], count: number) {
  const worlds = [where].flat();
  const changes = [];
  for (const { clock } of worlds) clock.advance((-count / worlds.length) * 100);
  for (const index of range(count)) {
    const world = worlds[index % worlds.length];
    const shareOf = (list: number) => (((index * STRIDES[list] + list * 31) % count) + 0.5) / count;
    const size = Object.fromEntries(
      Object.entries(SIZES).map(([name, known], list) => [name, sizeAt(known, shareOf(list))]),
    );
    const folder = `src/${world.repo.pulls.length}`;
    const change = await world.open(world.seed.files(size.files, folder));
    for (const n of range(size.commits - 1)) await change.push({ [`${folder}/file-0.ts`]: `export const v = ${n};\n` });
    await change.check('test', 'success');
    for (const n of range(size.suites - 1))
      change.suite({ workflow: `more-${n}.yml`, runs: { [`job-${n}`]: 'success' } });
    for (const n of range(size.statuses)) change.status(`service-${n}`, 'success');
    for (const n of range(size.labels)) await change.label(`label-${n}`);
    for (const n of range(size.comments)) await change.comment('bob', `Comment ${n}`);
    for (const _ of range(size.reviews - 1)) await change.review('bob', 'comment');
    await change.review('alice', 'approve');
    changes.push(change);
  }
  return changes;
}
