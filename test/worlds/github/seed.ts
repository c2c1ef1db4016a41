// Large repositories, in time that grows with their size.
import type { Files } from '../world.ts';
import { accountOf } from './accounts.ts';
import { changeOf } from './change.ts';
import { ciSuite, reportRuns } from './checks.ts';
import { commitFiles, commitNamed } from './commits.ts';
import { addReview } from './discussion.ts';
import { mergePull } from './merging.ts';
import { moveBranch, type OpenOptions, openPull } from './pulls.ts';
import type { MergeMethod, Pull, Repo } from './state.ts';

/** How one seeded change differs from the usual: one file, a green `test`, and `alice`'s approval. */
export type Seed = OpenOptions & {
  files?: Files;
  checks?: Record<string, string>;
  approvers?: string[];
  method?: MergeMethod;
};

const SECONDS_A_MERGE = 4;

const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

/** Nested, because a commit copies each folder that it touches. */
const fileFor = (folder: string, id: number): Files => ({
  [`${folder}/${String(id).split('').join('/')}.ts`]: `export const id = ${id};\n`,
});

export function seedsFor(repo: Repo) {
  const { clock } = repo;
  const open = (seed: Seed) => openPull(repo, seed.files ?? fileFor('src', repo.pulls.length + 1), seed);
  function report(pull: Pull, { checks = { test: 'success' }, approvers = ['alice'] }: Seed) {
    if (Object.keys(checks).length > 0) reportRuns(repo, ciSuite(repo, pull.head), checks);
    for (const approver of approvers) addReview(repo, pull, approver, 'approve');
  }

  return {
    /** To pass to `open` or `push`. */
    files: (count: number, folder = 'src'): Files =>
      Object.fromEntries(times(count, (index) => [`${folder}/file-${index}.ts`, `export const n = ${index};\n`])),

    /** To pass to `suite` as its `runs`. */
    runs: (count: number, state = 'success', prefix = 'check'): Record<string, string> =>
      Object.fromEntries(times(count, (index) => [`${prefix}-${index}`, state])),

    changes(count: number, seedOf: (index: number) => Seed = () => ({})) {
      const seeds = times(count, seedOf);
      const pulls = clock.atOnce(() => seeds.map(open));
      clock.atOnce(() => pulls.forEach((pull, index) => report(pull, seeds[index])));
      return pulls.map((pull) => changeOf(repo, pull));
    },

    /** A few seconds apart, and their branches deleted. The clock is first set back if they would run into the future. */
    merges(count: number, seedOf: (index: number) => Seed = () => ({})): Pull[] {
      const seconds = count * SECONDS_A_MERGE;
      if (Date.parse(clock.now) + seconds * 1000 > Date.now()) clock.advance(-seconds);
      return times(count, (index) => {
        const seed = seedOf(index);
        const pull = open(seed);
        clock.atOnce(() => report(pull, seed));
        clock.atOnce(() => mergePull(repo, pull, accountOf(repo.site, 'owner'), seed.method ?? 'squash'));
        if (!pull.fork) moveBranch(repo, pull.branch, undefined, pull.author);
        return pull;
      });
    },

    /** In turn: one whose change was merged, one with an open change, and one with a commit but no change. */
    branches(count: number): string[] {
      const coder = accountOf(repo.site, 'coder');
      return clock.atOnce(() =>
        times(count, (index) => {
          const id = repo.branches.size;
          const branch = `${['merged', 'open', 'loose'][index % 3]}/${id}`;
          const files = fileFor('branches', id);
          if (index % 3 === 0) mergePull(repo, open({ branch, files }), coder, 'squash');
          else if (index % 3 === 1) open({ branch, files });
          else moveBranch(repo, branch, commitFiles(repo, commitNamed(repo, 'HEAD'), files, { by: coder }), coder);
          return branch;
        }),
      );
    },
  };
}
