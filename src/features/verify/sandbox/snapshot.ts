import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { HeadlockError } from '../../../core/errors.ts';
import type { Sha } from '../../../core/evidence/sha.ts';
import {
  checkoutRevision,
  cloneMetadata,
  countRevision,
  findRevision,
  type Revision,
  runGit,
} from '../../../system/git.ts';
import { Budget } from '../../../system/limits.ts';
import { refusal, withoutPath } from './refusals.ts';
import { isInterrupted, SIDE_FILES, settleDatabase } from './sqlite.ts';
import { countFolder, readTree, type TreeFile } from './tree.ts';
import { isWithin, type Workspace } from '../../../system/workspace.ts';

const GIT_IN_PROGRESS = ['index.lock', 'MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];
/** What `headlock-memory seal` holds while it writes. */
const SEAL_IN_PROGRESS = /(^|\/)\.memory\/receipts\.jsonl\.lock$/;

/** A real path with no link in it, or a commit. */
export type SnapshotSource = { readonly folder: string } | Revision;

interface SnapshotOptions {
  /** The folder inside the source to copy. If the source lacks it, the snapshot is empty. */
  readonly path: string;
  /** How many commits the private clone holds. */
  readonly history: number;
}

export interface InputSnapshot {
  /** The private copy. */
  readonly root: string;
  /** The revision, or the commit that the folder had checked out. */
  readonly commit: Sha | null;
  readonly files: number;
  readonly bytes: number;
  /** Of every file's path, executable bit and exact bytes. */
  readonly sha256: string;
  /** The same, with each SQLite database counted by its schema and rows. */
  readonly projection: string;
  /** Known only to those who hold the contents, so it can key digests that must not be guessed. */
  readonly secret: string;
}

interface Copy {
  readonly root: string;
  readonly commit: Sha | null;
  readonly files: readonly TreeFile[];
}

/** Throws what `takeSnapshot` would for a source over its limits, in a small part of the time. */
export async function refuseOversized(
  workspace: Workspace,
  source: SnapshotSource,
  { path }: SnapshotOptions,
): Promise<void> {
  const budget = new Budget(workspace.limits);
  try {
    if (!('folder' in source)) await countRevision(workspace, source, path, budget);
    else if (hasFolder(source.folder, path)) countFolder(join(source.folder, path), budget);
  } catch (error) {
    throw withoutPath(error);
  }
}

/** A private, bounded, screened copy. Throws RefusedInput, which never names a file of the source. */
export async function takeSnapshot(
  workspace: Workspace,
  source: SnapshotSource,
  options: SnapshotOptions,
): Promise<InputSnapshot> {
  // Yield, so that a snapshot that is running concurrently can finish first and free its file list.
  await setImmediate();
  const budget = new Budget(workspace.limits);
  try {
    const { root, commit, files } = await ('folder' in source
      ? copyFolder(workspace, source.folder, options, budget)
      : copyRevision(workspace, source, options, budget));
    if (files.some(({ path }) => SEAL_IN_PROGRESS.test(path))) throw refusal('interrupted-transaction');
    const sha256 = digestOf('snapshot', files);
    const projection = digestOf('projection', await settleDatabases(root, files, budget));
    return { root, commit, files: files.length, bytes: budget.bytes, sha256, projection, secret: digestOf('', files) };
  } catch (error) {
    throw withoutPath(error);
  }
}

async function copyFolder(
  workspace: Workspace,
  folder: string,
  { path, history }: SnapshotOptions,
  budget: Budget,
): Promise<Copy> {
  if (isWithin(join(folder, path), workspace.root))
    throw new HeadlockError('The temporary folder is inside the input.', 'Set TMPDIR to a folder outside it.');
  const top = workspace.folder('snapshot');
  const root = join(top, path);
  mkdirSync(root, { recursive: true });
  const revision = existsSync(join(folder, '.git')) ? await findRevision(workspace, folder, 'HEAD') : null;
  if (revision) await refuseUnfinishedGit(workspace, folder);
  const files = hasFolder(folder, path) ? readTree(join(folder, path), root, budget) : [];
  if (revision) await cloneMetadata(workspace, revision, top, history, budget);
  return { root, commit: revision?.commit ?? null, files };
}

async function copyRevision(
  workspace: Workspace,
  revision: Revision,
  options: SnapshotOptions,
  budget: Budget,
): Promise<Copy> {
  const checkout = await checkoutRevision(workspace, revision, options);
  if (checkout.hasSymlinks) throw refusal('symlink');
  if (checkout.hasSubmodules) throw refusal('submodule');
  const root = join(checkout.root, options.path);
  mkdirSync(root, { recursive: true });
  return { root, commit: revision.commit, files: readTree(root, null, budget) };
}

function hasFolder(top: string, path: string): boolean {
  let reached = top;
  return path.split('/').every((name) => {
    reached = join(reached, name);
    const stats = lstatSync(reached, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) throw refusal('symlink');
    return stats?.isDirectory() === true;
  });
}

async function refuseUnfinishedGit(workspace: Workspace, folder: string): Promise<void> {
  const { stdout } = await runGit(workspace, folder, ['rev-parse', '--absolute-git-dir']);
  const metadata = stdout.toString().trimEnd();
  if (GIT_IN_PROGRESS.some((name) => existsSync(join(metadata, name)))) throw refusal('interrupted-transaction');
}

/** The files as a reader of the databases sees them. */
async function settleDatabases(root: string, files: readonly TreeFile[], budget: Budget): Promise<TreeFile[]> {
  if (isInterrupted(root, files)) throw refusal('interrupted-transaction');
  const databases = files.filter(({ isDatabase }) => isDatabase);
  const sideFiles = new Set(databases.flatMap(({ path }) => SIDE_FILES.map((suffix) => path + suffix)));
  const settled: TreeFile[] = [];
  for (const file of files.filter(({ path }) => !sideFiles.has(path)))
    settled.push(file.isDatabase ? { ...file, sha256: await settleDatabase(join(root, file.path), budget) } : file);
  return settled;
}

function digestOf(purpose: string, files: readonly TreeFile[]): string {
  const hash = createHash('sha256').update(`${purpose}\0`);
  for (const { sha256, isExecutable, path } of files) hash.update(`${sha256} ${isExecutable ? 'x' : '-'} ${path}\0`);
  return hash.digest('hex');
}
