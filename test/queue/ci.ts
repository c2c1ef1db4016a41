// A scripted CI for the queue's branches, on any world. It sees them as a runner does: by fetching them.
import { execa } from 'execa';
import { scratchFolder } from '../support/cli.ts';
import { createPipeline, reportJob } from '../worlds/gitlab/pipelines.ts';
import { addStatus } from '../worlds/github/checks.ts';

export const LOG = 'https://ci.example.invalid/runs';

/** A build breaks on a file named `bad…`, unless `fix` is there, and where `calls-old` meets `renames`. */
export const isBroken = (files: string[]) =>
  (files.some((file) => file.startsWith('bad')) && !files.includes('fix')) ||
  (files.includes('calls-old') && files.includes('renames'));

async function report(world, branch: string, sha: string, state: 'success' | 'failure') {
  const url = `${LOG}/${sha}`;
  if (world.forge === 'gitea')
    await world.api('ci', 'POST', `/statuses/${sha}`, { context: 'test', state, target_url: url });
  else if (world.forge === 'github')
    addStatus(world.repo, world.repo.commits.get(sha), 'ci', { context: 'test', state, targetUrl: url });
  else {
    const commit = world.project.commits.get(sha);
    const pipeline = createPipeline(world.project, { commit, ref: branch, source: 'push' });
    reportJob(pipeline, 'test', state === 'success' ? 'success' : 'failed');
  }
}

export async function scriptedCi(world) {
  const cwd = scratchFolder();
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'http.extraHeader',
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`writer:${world.writerEnv.HEADLOCK_WRITER_TOKEN}`)}`,
  };
  const git = async (...args: string[]) => (await execa('git', args, { cwd, env, extendEnv: false })).stdout;
  const remote = `${world.repoUrl}.git`;
  await git('init', '--bare', '--quiet');
  const seen = new Set<string>();

  async function fetchBranches() {
    await git('fetch', '--quiet', '--prune', remote, '+refs/heads/headlock/*:refs/heads/headlock/*', '+main:main');
    const rows = await git('for-each-ref', '--format=%(refname:lstrip=2) %(objectname) %(tree)', 'refs/heads/headlock');
    return rows
      .split('\n')
      .filter(Boolean)
      .map((row) => row.split(' '))
      .map(([name, sha, tree]) => ({ name, sha, tree }));
  }
  const filesAt = async (revision: string) => (await git('ls-tree', '-r', '--name-only', revision)).split('\n');

  const ci = {
    rounds: 0,
    runs: 0,
    /** The trees on which it passed. */
    passed: new Set<string>(),
    branches: fetchBranches,
    remove: (branch: string) => git('push', '--quiet', remote, `:refs/heads/${branch}`),
    /** Replaces a branch's commit by one of the same tree and message, on top of it, so that its diff is empty. */
    async disguise({ name, sha, tree }) {
      const message = await git('show', '--no-patch', '--format=%B', sha);
      const who = ['-c', 'user.name=coder', '-c', 'user.email=coder@example.invalid'];
      const copy = await git(...who, 'commit-tree', tree, '-p', sha, '-m', message.trim());
      await git('push', '--quiet', remote, `${copy}:refs/heads/${name}`);
    },
    async main() {
      await fetchBranches();
      return { tree: await git('rev-parse', 'main^{tree}'), files: await filesAt('main') };
    },
    /** Ends every run that has not ended. False if there was none. */
    async round(fails: (files: string[], branch: string) => boolean = isBroken) {
      const fresh = (await fetchBranches()).filter(({ name, sha }) => !seen.has(sha) && !name.endsWith('/alarm'));
      for (const { name, sha, tree } of fresh) {
        seen.add(sha);
        const isRed = fails(await filesAt(sha), name);
        if (!isRed) ci.passed.add(tree);
        await report(world, name, sha, isRed ? 'failure' : 'success');
      }
      ci.runs += fresh.length;
      ci.rounds += Math.sign(fresh.length);
      return fresh.length > 0;
    },
    /** Lets the writer and CI take turns until CI has nothing to do. Gives the writer's last answer. */
    async settle<T>(advance: () => Promise<T>, fails?: (files: string[], branch: string) => boolean) {
      for (let turns = 0; turns < 30; turns++) {
        const answer = await advance();
        if (!(await ci.round(fails))) return answer;
      }
      throw new Error('The queue does not come to rest.');
    },
  };
  return ci;
}
