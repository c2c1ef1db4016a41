// A world is one repository on one forge, real or a stand-in, that a test can act on as people and bots do.
// The contract suite runs the same scenarios on every world.

/**
 * The cast of every world. `owner` administers the repository; `alice`, `bob`, `coder` and `ci` can write;
 * `stranger` can only read. `reader` is the account behind the read token, and can post statuses; `writer` is
 * the account behind the writer's token. `greptile`, `fullsend` and `reviewbot` are bots, with the real
 * reviewers' identities where the forge has them.
 */
export type Actor =
  'owner' | 'alice' | 'bob' | 'coder' | 'ci' | 'stranger' | 'reader' | 'writer' | 'greptile' | 'fullsend' | 'reviewbot';

/** Path to content. Null deletes. Deleting one path and adding its content under another is a rename. */
export type Files = Record<string, string | null | { content: string; mode: '100755' | '120000' | '160000' }>;

export interface World {
  forge: 'github' | 'gitea' | 'gitlab';
  repoUrl: string;
  /** Host and read token, as a user would set them. */
  env: Record<string, string>;
  /** `env` plus HEADLOCK_WRITER_TOKEN. */
  writerEnv: Record<string, string>;
  /** The actor's login, as a policy would write it. */
  login(actor: Actor): string;
  /** Commits straight to a branch (default `main`; a new one starts from `main`), and gives the commit. */
  commit(files: Files, options?: { branch?: string; by?: Actor; message?: string }): Promise<string>;
  /** The branch's tip, or null. */
  tip(branch: string): Promise<string | null>;
  protect(branch: string, options: { requiredChecks?: string[] }): Promise<void>;
  /** Opens a change with one commit, by `coder` into `main` unless told otherwise. Null adds none to `branch`. */
  open(
    files: Files | null,
    options?: {
      by?: Actor;
      base?: string;
      branch?: string;
      title?: string;
      message?: string;
      draft?: boolean;
      fork?: boolean;
    },
  ): Promise<WorldChange>;
}

/**
 * Each action resolves once the forge shows its effect in full (mergeability computed, files listed), and the
 * forge's clock dates it strictly after a push or retarget that came before it, and before one that comes after.
 */
export interface WorldChange {
  url: string;
  number: number;
  branch: string;
  /** The current head. */
  head: string;
  /** Adds a commit, or with `force` replaces the last one. Gives the new head. `as` is whom the commit names, if not who pushes it. */
  push(files: Files, options?: { by?: Actor; as?: Actor; force?: boolean; message?: string }): Promise<string>;
  /** Merges the base into the branch, as "Update branch" does. Gives the new head. */
  updateBranch(by: Actor): Promise<string>;
  /** Reports a CI result, as `ci` on the head unless told otherwise. Reporting a name again is a rerun. */
  check(
    name: string,
    state: 'success' | 'failure' | 'running' | 'skipped',
    options?: { commit?: string; by?: Actor },
  ): Promise<void>;
  review(
    by: Actor,
    state: 'approve' | 'request-changes' | 'comment',
    options?: { body?: string; commit?: string },
  ): Promise<void>;
  /** Dismisses the actor's latest verdict, as `owner` unless told otherwise. */
  dismiss(reviewer: Actor, by?: Actor): Promise<void>;
  comment(by: Actor, body: string): Promise<{ edit(by: Actor, body: string): Promise<void> }>;
  /** Starts a review thread on a changed file. `owner` resolves it unless told otherwise. */
  thread(by: Actor, path: string): Promise<{ resolve(by?: Actor): Promise<void> }>;
  label(name: string, by?: Actor): Promise<void>;
  unlabel(name: string, by?: Actor): Promise<void>;
  retarget(base: string): Promise<void>;
  close(): Promise<void>;
  /** Merges as a person would, past any protection, and gives the commit that landed. */
  merge(options?: { by?: Actor; method?: 'merge' | 'squash' | 'rebase' }): Promise<string>;
  state(): Promise<'open' | 'closed' | 'merged'>;
  /** Every commit status posted on the head, oldest first. */
  statuses(): Promise<{ context: string; state: string; description: string; targetUrl: string | null }[]>;
}

/** A running forge. Each of its worlds is a fresh repository whose `main` holds a README.md. */
export interface Forge {
  url: string;
  world(): Promise<World>;
  stop(): Promise<void>;
}
