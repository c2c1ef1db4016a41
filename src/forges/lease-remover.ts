// For a forge whose API deletes a branch wherever it points: git sends the expected commit, and the server checks it.
import { HeadlockError } from '../core/errors.ts';
import { runGit } from '../system/git.ts';
import { withWorkspace } from '../system/workspace.ts';
import type { BranchRemover } from './branches.ts';
import type { Connection } from './forge.ts';
import { gitRemote } from './git-remote.ts';
import type { WriteAnswer } from './writer.ts';

export function openRemover(connection: Connection, gitUser: string): BranchRemover {
  const { url, quote, run } = gitRemote(connection, gitUser);
  return (branches) =>
    withWorkspace({}, async (workspace) => {
      const cwd = workspace.folder('push');
      const format = branches[0]?.tip.length === 64 ? 'sha256' : 'sha1';
      const made = await runGit(workspace, cwd, ['init', '--bare', '--template=', `--object-format=${format}`]);
      if (made.exitCode !== 0)
        throw new HeadlockError('Deleting a branch on this forge needs git.', 'Install git 2.31 or later.');

      const leases = branches.map(({ name, tip }) => `--force-with-lease=refs/heads/${name}:${tip}`);
      const deletions = branches.map(({ name }) => `:refs/heads/${name}`);
      const { stdout, said } = await run(['push', '--porcelain', ...leases, url, ...deletions], {
        cwd,
        home: workspace.root,
      });
      if (said.includes('could not read Username'))
        throw new HeadlockError(
          `${new URL(url).host} refused the token in ${connection.credential.source} for pushing.`,
          'Use a token that can write to the repository.',
        );
      const rows = stdout.split('\n').map((line) => line.split('\t'));
      return branches.map(({ name }): WriteAnswer => {
        const [flag, , summary = ''] = rows.find(([, refs]) => refs?.endsWith(`:refs/heads/${name}`)) ?? [];
        if (flag === '-') return { status: 'done', commit: null };
        if (summary.includes('stale info'))
          return { status: 'refused', kind: 'other', reason: 'The branch is no longer at that commit.' };
        if (summary.includes('rejected'))
          return { status: 'refused', kind: 'other', reason: `git: ${quote(summary)} ${said}` };
        return { status: 'unclear', reason: `git: ${said}` };
      });
    });
}
