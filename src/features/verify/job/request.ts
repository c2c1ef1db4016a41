import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { HeadlockError } from '../../../core/errors.ts';
import { findRevision, resolveRevision, runGit } from '../../../system/git.ts';
import type { SnapshotSource } from '../sandbox/snapshot.ts';
import { isWithin, type Workspace } from '../../../system/workspace.ts';

export interface VerifyRequest {
  /** A folder, or a revision of `repo`. */
  readonly base: string;
  readonly head: string;
  /** With this, base and head are always revisions. Without it, revisions are of the current repository. */
  readonly repo?: string | undefined;
  readonly policy: string;
  readonly policySha256: string;
  readonly verifier: string;
  readonly verifierSha256: string;
  readonly trust?: string | undefined;
  readonly trustSha256?: string | undefined;
  readonly witness?: string | undefined;
  readonly witnessSha256?: string | undefined;
  /** The ids of the only keys that may count. */
  readonly keyPins?: readonly string[] | undefined;
}

/** The real path of a base or head that is a folder. */
export function folderNamed(name: string, repo: string | undefined): string | null {
  return repo === undefined && existsSync(name) && statSync(name).isDirectory() ? realpathSync(name) : null;
}

export async function resolveSource(
  workspace: Workspace,
  name: string,
  repo: string | undefined,
): Promise<SnapshotSource> {
  if (repo !== undefined) return resolveRevision(workspace, repo, name);
  const folder = folderNamed(name, repo);
  const revision = /^[./]/.test(name) ? null : await findRevision(workspace, '.', name);
  // A pull request could add a folder named like the branch, to be checked in its place.
  if (folder && revision)
    throw new HeadlockError(
      `"${name}" is both a folder and a revision.`,
      `Write ./${name}, or add --repo . for the revision.`,
    );
  if (folder) return { folder };
  if (revision) return revision;
  throw new HeadlockError(
    `"${name}" is neither a folder nor a commit of the current repository.`,
    'Check the path, fetch the commit, or name its repository with --repo.',
  );
}

/** Keeps what the caller trusts out of reach of the pull request. */
export async function refuseTrustFromWithin(
  workspace: Workspace,
  request: VerifyRequest,
  source: SnapshotSource,
): Promise<void> {
  const top = 'folder' in source ? source.folder : source.repository;
  for (const role of ['trust', 'witness'] as const) {
    const file = request[role];
    if (file !== undefined && (passesThrough(top, resolve(file)) || (await isTrackedInSameRepo(workspace, top, file))))
      throw new HeadlockError(
        `The ${role} file ${file} is inside what is being verified, where a pull request could edit it.`,
        'Keep it outside the repository and outside both folders.',
      );
  }
}

/** A folder may be one part of a repository, all of which the pull request can edit. */
async function isTrackedInSameRepo(workspace: Workspace, folder: string, file: string): Promise<boolean> {
  const path = join(realpathSync(dirname(file)), basename(file));
  return (await runGit(workspace, folder, ['ls-files', '--error-unmatch', '--', path])).exitCode === 0;
}

/** A link inside the folder that leads out of it is the pull request's to redirect, so every step of the way counts. */
function passesThrough(folder: string, path: string): boolean {
  return isWithin(folder, realPathOf(path)) || (dirname(path) !== path && passesThrough(folder, dirname(path)));
}

/** The real path of something that need not exist yet. */
export function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}
