import { appendFileSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { HeadlockError } from '../core/errors.ts';
import { Sha } from '../core/evidence/sha.ts';
import { Budget, overBudget, RefusedInput } from './limits.ts';
import { type Finished, runBounded } from './process.ts';
import { SYSTEM_PATH, type Workspace } from './workspace.ts';

/** Overrides the tree's own attributes, so that files are written with the bytes that were committed. */
const NO_CONVERSION = '* -text -eol -filter -ident -working-tree-encoding\n';
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.fsync=none',
  'gc.auto=0',
  'maintenance.auto=false',
];
const LISTING_BYTES_PER_FILE = 1024;
/** Skips the search for deltas: it takes most of a fetch's time, and the clone is temporary. */
const QUICK_PACKING = '--upload-pack=git -c pack.window=0 -c pack.compression=1 upload-pack';

/** One commit of a repository on this machine. */
export interface Revision {
  /** The repository's work tree, or the repository itself if it is bare. */
  readonly repository: string;
  readonly commit: Sha;
}

interface CheckoutOptions {
  /** Write only this folder of the tree. */
  readonly path?: string;
  /** How many commits the private clone holds. */
  readonly history?: number;
}

export interface Checkout {
  readonly root: string;
  /** Written as plain files that hold their target, so that nothing leads out of the checkout. */
  readonly hasSymlinks: boolean;
  /** Written as empty folders. */
  readonly hasSubmodules: boolean;
}

/** Runs git with none of the caller's git variables or configuration, no hooks, and no remote but a local one. */
export function runGit(
  workspace: Workspace,
  cwd: string,
  args: readonly string[],
  options: { readonly input?: string | Uint8Array; readonly timeMs?: number } = {},
): Promise<Finished> {
  const env = {
    PATH: process.env.PATH ?? SYSTEM_PATH,
    HOME: workspace.root,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    GIT_ALLOW_PROTOCOL: 'file',
    GIT_NO_LAZY_FETCH: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_LITERAL_PATHSPECS: '1',
    // Without room to spare, glibc grows and shrinks the heap for each object that git compresses.
    MALLOC_TOP_PAD_: String(4 * 1024 ** 2),
  };
  const { timeMs, files } = workspace.limits;
  const outputBytes = (files + 64) * LISTING_BYTES_PER_FILE;
  const command = [...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
  return runBounded('git', command, { cwd, env, timeMs, outputBytes, ...options });
}

/** Null where `folder` is in no repository, or `name` names no commit there. */
export async function findRevision(workspace: Workspace, folder: string, name: string): Promise<Revision | null> {
  const args = ['rev-parse', '--show-cdup', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`];
  const { exitCode, stdout } = await runGit(workspace, folder, args);
  const lines = stdout.toString().trimEnd().split('\n');
  const { data: commit } = Sha.safeParse(lines.pop());
  return exitCode === 0 && commit ? { repository: realpathSync(resolve(folder, lines[0] ?? '')), commit } : null;
}

export async function resolveRevision(workspace: Workspace, folder: string, name: string): Promise<Revision> {
  const revision = await findRevision(workspace, folder, name);
  if (revision) return revision;
  throw new HeadlockError(
    `"${name}" names no commit in ${resolve(folder)}.`,
    'Check that git is installed, that this is a repository that you own, and that the commit has been fetched.',
  );
}

/** A disposable, writable checkout with a private clone. Remove it early with `discard`. */
export async function checkoutRevision(
  workspace: Workspace,
  revision: Revision,
  { path = '.', history = 1 }: CheckoutOptions = {},
): Promise<Checkout> {
  const budget = new Budget(workspace.limits);
  const modes = await countRevision(workspace, revision, path, budget);
  const root = workspace.folder('checkout');
  await cloneMetadata(workspace, revision, root, history, budget);
  if (modes.size > 0) await gitStep(workspace, budget, root, ['checkout', '--quiet', 'HEAD', '--', path]);
  return { root, hasSymlinks: modes.has('120000'), hasSubmodules: modes.has('160000') };
}

/** Gives `root` a .git of its own, detached at the commit, that shares no file with the source and does not name it. */
export async function cloneMetadata(
  workspace: Workspace,
  { repository, commit }: Revision,
  root: string,
  history: number,
  budget: Budget,
): Promise<void> {
  const git = (...args: string[]): Promise<string> => gitStep(workspace, budget, root, args);
  await git('init', '--quiet', '--template=', `--object-format=${commit.length === 40 ? 'sha1' : 'sha256'}`);
  appendFileSync(join(root, '.git/config'), '[core]\nsymlinks = false\n');
  mkdirSync(join(root, '.git/info'));
  writeFileSync(join(root, '.git/info/attributes'), NO_CONVERSION);
  const only = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', `--depth=${history}`];
  // Unlike a copy of the objects, a fetch hashes each one, so the files are those that the commit's id stands for.
  await git('fetch', '--quiet', '--keep', QUICK_PACKING, ...only, repository, commit);
  const packedKilobytes = Number(/^size-pack: (\d+)/m.exec(await git('count-objects', '-v'))?.[1]);
  if (packedKilobytes * 1024 > workspace.limits.bytes) throw overBudget('bytes', `${workspace.limits.bytes} bytes`);
  writeFileSync(join(root, '.git/HEAD'), `${commit}\n`);
  await git('read-tree', 'HEAD');
}

/** Counts the files and folders under `path` before any is written, and gives the modes among them. */
export async function countRevision(
  workspace: Workspace,
  { repository, commit }: Revision,
  path: string,
  budget: Budget,
): Promise<Set<string>> {
  const args = ['ls-tree', '-r', '-t', '-l', '-z', '--full-tree', commit, '--', path];
  const listing = await gitStep(workspace, budget, repository, args);
  const modes = new Set<string>();
  for (const [, mode = '', size, name = ''] of listing.matchAll(/(\d+) \w+ \w+ +(\S+)\t([^\0]*)\0/g)) {
    // The folders that lead to `path` are listed too.
    if (mode === '040000' && posix.normalize(`${path}/`).startsWith(`${name}/`)) continue;
    budget.addEntry(name.split('/').length);
    budget.addBytes(Number(size) || 0);
    modes.add(mode);
  }
  return modes;
}

/** Git's own messages name files, so they are not passed on. */
async function gitStep(workspace: Workspace, budget: Budget, cwd: string, args: readonly string[]): Promise<string> {
  const { ending, exitCode, stdout } = await runGit(workspace, cwd, args, { timeMs: budget.remainingMs() });
  if (exitCode === 0) return stdout.toString();
  if (ending === 'timed-out') throw budget.outOfTime();
  if (ending === 'flooded') throw overBudget('files', `${workspace.limits.files} files and folders`);
  throw new RefusedInput(
    'git-failed',
    `The revision cannot be copied: git ${args[0]} failed.`,
    'Run `git fsck` in the repository. A partial clone must first fetch the files of the revision.',
  );
}
