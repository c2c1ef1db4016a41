// A private clone of the ledger's branch. A push that is not a fast-forward fails, so two writers never both succeed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HeadlockError } from '../../core/errors.ts';
import type { Connection } from '../../forges/forge.ts';
import { type GitAnswer, type GitRemote, gitRemote } from '../../forges/git-remote.ts';
import { forgeOf } from '../../forges/table.ts';
import type { Workspace } from '../../system/workspace.ts';

const NO_SUCH_REF = 2;
const SETTINGS = ['core.symlinks=false', 'user.name=Headlock', 'user.email=headlock@invalid', 'maintenance.auto=false'];

export interface Tip {
  readonly commit: string;
  /** Null for the commit that starts the branch. */
  readonly parent: string | null;
}

export interface Clone {
  readonly branch: string;
  readonly folder: string;
  /** Checks out the branch as the forge has it now. */
  fetch(): Promise<Tip>;
  /** Adds one commit and gives it. Null if another writer's came first. */
  push(files: Readonly<Record<string, string>>, message: string): Promise<string | null>;
}

/** `connect` is asked each time, as an App's token ends after an hour. */
export function cloneOf(workspace: Workspace, branch: string, connect: () => Promise<Connection>): Clone {
  const folders = { cwd: workspace.folder('ledger'), home: workspace.root };
  const ref = `refs/heads/${branch}`;
  const url = async (): Promise<string> => remoteOf(await connect()).url;
  const attempt = async (...args: string[]): Promise<GitAnswer> =>
    remoteOf(await connect()).run([...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], folders);
  const failure = ({ said }: GitAnswer): HeadlockError =>
    new HeadlockError(
      `Cannot use the ledger's branch ${branch}. git: ${said}`,
      'Check that git 2.31 or later is installed and that the writer may push to the branch, then run this again.',
      { kind: 'unavailable' },
    );
  async function git(...args: string[]): Promise<string> {
    const answer = await attempt(...args);
    if (answer.exitCode !== 0) throw failure(answer);
    return answer.stdout.trim();
  }

  async function remoteTip(): Promise<string> {
    const answer = await attempt('ls-remote', '--exit-code', await url(), ref);
    if (answer.exitCode === NO_SUCH_REF) throw missing(branch);
    if (answer.exitCode !== 0) throw failure(answer);
    return answer.stdout.split('\t')[0] ?? '';
  }

  return {
    branch,
    folder: folders.cwd,
    async fetch() {
      await git('init', '--quiet', '--template=');
      const fetched = await attempt('fetch', '--quiet', '--no-tags', '--depth=1', await url(), ref);
      if (fetched.exitCode !== 0) {
        await remoteTip();
        throw failure(fetched);
      }
      await git('reset', '--quiet', '--hard', 'FETCH_HEAD');
      const parent = /^tree \w+\nparent (\w+)/.exec(await git('cat-file', 'commit', 'HEAD'))?.[1] ?? null;
      return { commit: await git('rev-parse', 'HEAD'), parent };
    },
    async push(files, message) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folders.cwd, name)), { recursive: true });
        writeFileSync(join(folders.cwd, name), text);
      }
      await git('add', '--force', ...Object.keys(files));
      await git('commit', '--quiet', '--message', `${message} [skip ci]`);
      const [commit = '', parent] = (await git('rev-parse', 'HEAD', 'HEAD^')).split('\n');
      // The lease also refuses to bring back a branch that was deleted or reset to an earlier commit.
      const pushed = await attempt(
        'push',
        '--quiet',
        `--force-with-lease=${ref}:${parent}`,
        await url(),
        `HEAD:${ref}`,
      );
      if (pushed.exitCode === 0) return commit;
      await git('reset', '--quiet', '--hard', 'HEAD^');
      const tip = await remoteTip();
      if (tip === parent) throw failure(pushed);
      if (tip !== commit) return null;
      // It landed, and only the answer was lost.
      await git('reset', '--quiet', '--hard', commit);
      return commit;
    },
  };
}

/** Headlock never starts the branch: it could not tell a first run from a ledger that was deleted. */
function missing(branch: string): HeadlockError {
  return new HeadlockError(
    `The ledger's branch ${branch} does not exist, so nothing is merged.`,
    `If it was deleted, restore it. To start it, run in a clone: git push origin "$(git commit-tree -m 'Start the ledger' "$(git mktree </dev/null)"):refs/heads/${branch}"`,
  );
}

function remoteOf(connection: Connection): GitRemote {
  return gitRemote(connection, forgeOf(connection.site).gitUser);
}
