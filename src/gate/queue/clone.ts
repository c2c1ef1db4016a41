// A bare clone that is kept between runs. Nothing is checked out, and it has no hook, filter or merge driver.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sha256 } from '../../core/digest.ts';
import { HeadlockError } from '../../core/errors.ts';
import { Sha } from '../../core/evidence/sha.ts';
import type { MergeMethod } from '../../forges/writer.ts';
import { cacheFolder } from '../../system/folders.ts';
import { runGit } from '../../system/git.ts';
import type { Workspace } from '../../system/workspace.ts';

const CONFLICT = 1;

export interface Commit {
  readonly sha: Sha;
  readonly tree: Sha;
  readonly parents: readonly Sha[];
  /** In milliseconds. */
  readonly committedAt: number;
  readonly message: string;
}

export class Clone {
  readonly #workspace: Workspace;
  readonly #commits = new Map<Sha, Commit>();
  readonly #merges = new Map<string, Commit | null>();
  readonly folders: { readonly cwd: string; readonly home: string };

  private constructor(workspace: Workspace, folder: string) {
    this.#workspace = workspace;
    this.folders = { cwd: folder, home: workspace.root };
  }

  /** Any number of processes may share it. `sample` is a commit's id, whose length tells the hash. */
  static async open(workspace: Workspace, url: string, sample: Sha): Promise<Clone> {
    const format = sample.length === 64 ? 'sha256' : 'sha1';
    const folder = join(parentFolder(workspace), `${sha256(`${url} ${format}`).slice(0, 32)}.git`);
    if (!existsSync(folder)) {
      const draft = mkdtempSync(`${folder}-`);
      try {
        await new Clone(workspace, draft).#git(['init', '--bare', '--template=', `--object-format=${format}`]);
        renameSync(draft, folder);
      } catch (error) {
        rmSync(draft, { recursive: true, force: true });
        if (!existsSync(folder)) throw error;
      }
    }
    return new Clone(workspace, folder);
  }

  /** Those that are not here with all their history, as after a fetch that was killed. */
  async missing(wanted: Sha[]): Promise<Sha[]> {
    const found = await this.#git(['cat-file', '--batch-check'], wanted.map((sha) => `${sha}\n`).join(''));
    const present = wanted.filter((sha) => found.includes(`${sha} commit`));
    const { exitCode } = await this.#run(['rev-list', '--quiet', '--objects', ...present, '--not', '--all']);
    return exitCode === 0 ? wanted.filter((sha) => !present.includes(sha)) : wanted;
  }

  /** Lets the next fetch ask only for what is newer. If another process holds the lock, it does the same. */
  async remember(tip: Sha): Promise<void> {
    await this.#run(['update-ref', 'refs/known/base', tip]);
  }

  async read(sha: Sha): Promise<Commit> {
    const commit = this.#commits.get(sha) ?? (await this.#parse(sha));
    this.#commits.set(sha, commit);
    return commit;
  }

  async #parse(sha: Sha): Promise<Commit> {
    const text = await this.#git(['show', '--no-patch', '--format=format:%T%n%P%n%ct%n%B', sha]);
    const [tree, parents = '', seconds, ...message] = text.split('\n');
    return {
      sha,
      tree: Sha.parse(tree),
      parents: Sha.array().parse(parents.split(' ').filter(Boolean)),
      committedAt: Number(seconds) * 1000,
      message: message.join('\n'),
    };
  }

  async write(commit: Omit<Commit, 'sha'>): Promise<Commit> {
    const { tree, parents, committedAt, message } = commit;
    const who = `Headlock <headlock@invalid> ${Math.floor(committedAt / 1000)} +0000`;
    const header = [`tree ${tree}`, ...parents.map((sha) => `parent ${sha}`), `author ${who}`, `committer ${who}`];
    const sha = await this.#git(['hash-object', '-t', 'commit', '-w', '--stdin'], `${header.join('\n')}\n\n${message}`);
    const written = { ...commit, sha: Sha.parse(sha.trim()) };
    this.#commits.set(written.sha, written);
    return written;
  }

  /** What the forge's merge of `head` would give. Null on a conflict. */
  async merge(onto: Commit, head: Sha, method: MergeMethod): Promise<Commit | null> {
    // Only a merge commit keeps the head as an ancestor, which a later head that shares its commits depends on.
    const parents = method === 'merge' ? [onto.sha, head] : [onto.sha];
    const key = `${head} ${parents.join()}`;
    if (!this.#merges.has(key)) {
      const { exitCode, stdout } = await this.#run(['merge-tree', '--write-tree', '--no-messages', onto.sha, head]);
      const tree = Sha.safeParse(String(stdout).split('\n')[0]).data;
      if (!tree) throw this.#failure('merge-tree');
      const merged = { tree, parents, committedAt: onto.committedAt, message: `${head}\n` };
      this.#merges.set(key, exitCode === CONFLICT ? null : await this.write(merged));
    }
    return this.#merges.get(key) ?? null;
  }

  async isAncestor(older: Sha, newer: Sha): Promise<boolean> {
    return (await this.#run(['merge-base', '--is-ancestor', older, newer])).exitCode === 0;
  }

  /** Both sides of a rename. */
  async pathsBetween(from: Sha, to: Sha): Promise<string[]> {
    const listing = await this.#git(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]);
    return listing.split('\0').filter(Boolean);
  }

  /** Whether a branch had this tree on its way from one tip to a later one. */
  async passedThrough(tree: Sha, from: Sha, to: Commit): Promise<boolean> {
    return (
      to.tree === tree ||
      (await this.#git(['log', '--first-parent', '--format=%T', `${from}..${to.sha}`])).includes(tree)
    );
  }

  #run(args: readonly string[], input?: string): ReturnType<typeof runGit> {
    return runGit(this.#workspace, this.folders.cwd, args, { input });
  }

  async #git(args: readonly string[], input?: string): Promise<string> {
    const { exitCode, stdout } = await this.#run(args, input);
    if (exitCode !== 0) throw this.#failure(args[0]);
    return String(stdout);
  }

  #failure(command?: string): HeadlockError {
    return new HeadlockError(
      `The queue cannot combine commits: git ${command} failed.`,
      `Check that git 2.38 or later is installed and that the disk has room. You can delete ${dirname(this.folders.cwd)}.`,
      { kind: 'unavailable' },
    );
  }
}

/** A container may have no cache folder to write to. Each run then fetches afresh. */
function parentFolder(workspace: Workspace): string {
  const folder = join(cacheFolder(), 'queue');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  } catch {
    return workspace.root;
  }
}
