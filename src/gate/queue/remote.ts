// The queue's branches on the forge. Every change to them is made under a lease.
import { HeadlockError } from '../../core/errors.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { QUEUE_PREFIX } from '../../core/queue/branches.ts';
import { type GitAnswer, gitRemote } from '../../forges/git-remote.ts';
import type { Environment, Site } from '../../forges/site.ts';
import { forgeOf } from '../../forges/table.ts';
import type { WritePurpose } from '../../forges/writer.ts';
import { credentialSource } from '../../forges/writers.ts';
import type { Clone } from './clone.ts';

const HEADS = 'refs/heads/';
const SETTINGS = ['core.hooksPath=/dev/null', 'gc.autoDetach=false', 'protocol.version=2'];

/** Null: the branch does not exist. */
export interface BranchUpdate {
  readonly name: string;
  readonly from: Sha | null;
  readonly to: Sha | null;
}

export interface Remote {
  /** The tips of the queue's branches, and of the `bases`, by name. */
  tips(bases: readonly string[]): Promise<Map<string, Sha>>;
  fetch(commits: readonly Sha[]): Promise<void>;
  /** All or none. It does nothing where another writer came first. */
  push(updates: readonly BranchUpdate[], purpose: WritePurpose): Promise<void>;
}

export function remoteOf(site: Site, env: Environment, clone: Clone): Remote {
  const credentialFor = credentialSource(site, env);
  const fetched = new Set<Sha>();
  async function git(command: string[], refs: readonly string[], purpose?: WritePurpose): Promise<GitAnswer> {
    const { url, run } = gitRemote({ site, env, credential: await credentialFor(purpose) }, forgeOf(site).gitUser);
    return run([...SETTINGS.flatMap((setting) => ['-c', setting]), ...command, url, ...refs], clone.folders);
  }

  async function tips(bases: readonly string[]): Promise<Map<string, Sha>> {
    const patterns = [`${QUEUE_PREFIX}*`, ...bases].map((name) => HEADS + name);
    const answer = await git(['ls-remote', '--heads'], patterns);
    if (answer.exitCode !== 0) throw failure("list the queue's branches", answer);
    const rows = [...answer.stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
    return new Map(rows.map(([, tip, name = '']) => [name, Sha.parse(tip)]));
  }

  return {
    tips,
    async fetch(commits) {
      const wanted = [...new Set(commits)].filter((sha) => !fetched.has(sha));
      const missing = wanted.length > 0 ? await clone.missing(wanted) : [];
      const only = ['--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
      const answer = missing.length > 0 && (await git(['fetch', '--quiet', ...only], missing));
      if (answer && answer.exitCode !== 0) throw failure("fetch the queue's commits", answer);
      for (const sha of wanted) fetched.add(sha);
    },
    async push(updates, purpose) {
      const leases = updates.map(({ name, from }) => `--force-with-lease=${HEADS}${name}:${from ?? ''}`);
      const refs = updates.map(({ name, to }) => `${to ?? ''}:${HEADS}${name}`);
      const answer = await git(['push', '--quiet', '--atomic', ...leases], refs, purpose);
      if (answer.exitCode === 0) return;
      const now = await tips([]);
      if (updates.every(({ name, from }) => (now.get(name) ?? null) === from))
        throw failure("push the queue's branches", answer);
    },
  };
}

function failure(what: string, { said }: GitAnswer): HeadlockError {
  return new HeadlockError(
    `Cannot ${what}. git: ${said}`,
    `Check that the writer may create and delete branches under ${QUEUE_PREFIX}, then run this again.`,
    { kind: 'unavailable' },
  );
}
