import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { HeadlockError } from '../../../core/errors.ts';
import { findRevision, type Revision, resolveRevision, runGit } from '../../../system/git.ts';
import type { Workspace } from '../../../system/workspace.ts';
import type { Evaluator } from './file.ts';

const COMMITTER = 'Headlock <> 0 +0000';

export interface BranchTip extends Revision {
  readonly name: string;
}

/** The commit that every candidate is applied to. It must be the one that the file and the plan name. */
export async function freezeSource(workspace: Workspace, { folder, source, plan }: Evaluator): Promise<Revision> {
  const place = resolve(folder, source.folder ?? source.repo ?? '.');
  if (!statSync(place, { throwIfNoEntry: false })?.isDirectory())
    throw new HeadlockError(`The source ${place} is not a folder.`, 'Give the path of a clone on this machine.');
  const revision =
    source.folder === undefined
      ? await resolveRevision(workspace, place, source.revision ?? '')
      : await commitFolder(workspace, place);
  for (const [who, named] of [
    ['plan', plan?.revision],
    ['file', source.revision],
  ])
    if (named !== undefined && named !== revision.commit)
      throw new HeadlockError(
        `The ${who} is for revision ${named}, but the source is at ${revision.commit}.`,
        `Nothing was run. Use the source that it was written for, or update the ${who}.`,
      );
  return revision;
}

/** A private repository with one commit, whose id depends on the folder's files alone. */
async function commitFolder(workspace: Workspace, folder: string): Promise<Revision> {
  const repository = workspace.folder('source');
  await git(workspace, repository, ['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
  await git(workspace, folder, [`--git-dir=${repository}`, '--work-tree=.', 'add', '--all']);
  const tree = (await git(workspace, repository, ['write-tree'])).trim();
  const text = `tree ${tree}\nauthor ${COMMITTER}\ncommitter ${COMMITTER}\n\n`;
  const commit = await git(workspace, repository, ['hash-object', '-w', '-t', 'commit', '--stdin'], text);
  return resolveRevision(workspace, repository, commit.trim());
}

/** As the clone last saw it. Nothing is fetched. */
export async function findDefaultBranch(workspace: Workspace, { repository }: Revision): Promise<BranchTip | null> {
  const { stdout } = await runGit(workspace, repository, ['symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD']);
  const usual = ['remotes/origin', 'heads'].flatMap((place) => [`refs/${place}/main`, `refs/${place}/master`]);
  for (const ref of [stdout.toString().trim(), ...usual].filter(Boolean)) {
    const tip = await findRevision(workspace, repository, ref);
    if (tip) return { ...tip, name: ref.replace(/^refs\/\w+\//, '') };
  }
  return null;
}

/** The output of a git command that has no reason to fail. */
export async function git(workspace: Workspace, cwd: string, args: readonly string[], input?: string): Promise<string> {
  const { ending, exitCode, stdout, stderr } = await runGit(workspace, cwd, args, { input });
  if (exitCode === 0) return stdout.toString();
  throw new HeadlockError(
    `git failed: ${stderr.toString().trim().split('\n').at(-1) || ending}.`,
    'Check that git is installed, that the source can be read, and that the disk has room.',
  );
}
