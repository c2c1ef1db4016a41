import type { Files, World } from '../world.ts';
import { accountOf, issueToken, ORGANIZATION, READ, restLogin, type Who, WRITE } from './accounts.ts';
import { changeOf, type GitHubChange, reportsOn } from './change.ts';
import { Clock } from './clock.ts';
import { type CommitOptions, commitFiles, commitNamed, makeCommit } from './commits.ts';
import { edited, editsOf } from './git/tree.ts';
import { moveBranch, type OpenOptions, openPull, queueOf } from './pulls.ts';
import { formGroups, landGroups } from './queue.ts';
import { addRuleset, type CheckName, type RulesetOptions, requiredCheck } from './rules.ts';
import { seedsFor } from './seed.ts';
import { nextId, type Permissions, type Protection, type QueueEntry, type Repo, type Site } from './state.ts';

export type GitHubWorld = ReturnType<typeof worldOf>;

const WRITERS = ['alice', 'bob', 'coder', 'ci', 'reader', 'writer'];

export function createRepo(site: Site, name = `repo-${site.repos.size + 1}`): Repo {
  const owner = accountOf(site, 'owner');
  const repo: Repo = {
    site,
    id: nextId(site),
    owner: ORGANIZATION,
    name,
    url: `${site.url}/${ORGANIZATION}/${name}`,
    clock: new Clock(),
    defaultBranch: 'main',
    roles: new Map(WRITERS.map((login) => [accountOf(site, login), 'WRITE'])),
    mergeMethods: ['merge', 'squash', 'rebase'],
    commits: new Map(),
    objects: new Map(),
    branches: new Map(),
    pulls: [],
    pullsByBranch: new Map(),
    suites: new Map(),
    workflows: new Map(),
    protections: new Map(),
    rulesets: [],
    queue: [],
    activity: [],
    labels: new Map(),
  };
  repo.roles.set(owner, 'ADMIN').set(accountOf(site, 'stranger'), 'READ');
  const tree = edited(new Map(), editsOf({ 'README.md': `# ${name}\n` }));
  moveBranch(repo, 'main', makeCommit(repo, [], tree, { message: 'Initial commit' }), owner);
  site.repos.set(`${ORGANIZATION}/${name}`, repo);
  return repo;
}

/** An entry's combined commit, to report on, with the body of the `merge_group` event that announces it. */
function groupOf(repo: Repo, { pull, group }: QueueEntry) {
  const merge_group = {
    head_sha: group.head.oid,
    head_ref: `refs/heads/${group.branch}`,
    base_sha: group.base.oid,
    base_ref: `refs/heads/${pull.base}`,
    head_commit: { id: group.head.oid, message: group.head.message, timestamp: group.head.date },
  };
  const repository = { id: repo.id, name: repo.name, full_name: `${repo.owner}/${repo.name}`, html_url: repo.url };
  return {
    number: pull.number,
    head: group.head.oid,
    base: group.base.oid,
    branch: group.branch,
    event: { action: 'checks_requested', merge_group, repository },
    ...reportsOn(repo, () => group.head),
  };
}

export function worldOf(repo: Repo) {
  const { site, clock } = repo;
  const account = (who: Who) => accountOf(site, who);
  const token = (who: Who, permissions: Permissions = { ...WRITE, administration: 'write' }) =>
    issueToken(site, { account: account(who), permissions });
  const env = { GH_HOST: new URL(site.url).host, GH_ENTERPRISE_TOKEN: token('reader', { ...READ, statuses: 'write' }) };

  return {
    forge: 'github',
    /** The state behind every answer. */
    repo,
    clock,
    repoUrl: repo.url,
    env,
    writerEnv: { ...env, HEADLOCK_WRITER_TOKEN: token('writer', { ...WRITE }) },
    /** A new token, which by default can do all that its owner can. */
    token,
    account,
    login: (who: Who) => restLogin(account(who)),
    seed: seedsFor(repo),
    /** `check`, `suite` and `status`, on the default branch unless given a `commit`. */
    ...reportsOn(repo, () => commitNamed(repo, 'HEAD')),

    async commit(
      files: Files,
      { branch = repo.defaultBranch, force, ...options }: CommitOptions & { branch?: string; force?: boolean } = {},
    ) {
      const tip = repo.branches.get(branch) ?? commitNamed(repo, 'HEAD');
      const commit = commitFiles(repo, force ? tip.parents[0] : tip, files, options);
      moveBranch(repo, branch, commit, account(options.by ?? 'owner'));
      return commit.oid;
    },
    tip: async (branch: string) => repo.branches.get(branch)?.oid ?? null,
    /** Points a branch at a commit or at another branch's tip. Null deletes it. */
    setBranch(branch: string, revision: string | null, by: Who = 'owner') {
      clock.tick();
      moveBranch(repo, branch, revision === null ? undefined : commitNamed(repo, revision), account(by));
    },
    open: async (files: Files, options?: OpenOptions) => changeOf(repo, openPull(repo, files, options)),
    change: (number: number) => changeOf(repo, repo.pulls[number - 1]),

    /** Classic protection. */
    async protect(
      branch: string,
      { requiredChecks = [], ...rest }: { requiredChecks?: CheckName[] } & Partial<Protection> = {},
    ) {
      const usual = {
        strict: false,
        approvals: 0,
        enforceAdmins: false,
        allowsDeletions: false,
        allowsForcePushes: false,
      };
      repo.protections.set(branch, {
        ...usual,
        checks: requiredChecks.map((name) => requiredCheck(repo, name)),
        ...rest,
      });
    },
    ruleset: (options: RulesetOptions) => addRuleset(repo, options),
    /** Teams belong to the organisation, which all of a forge's worlds share. Gives `@org/slug`. */
    team(slug: string, members: Who[]) {
      site.teams.set(slug, { id: site.teams.get(slug)?.id ?? nextId(site), members: members.map(account) });
      return `@${ORGANIZATION}/${slug}`;
    },
    /** Past events then show the new name, as on GitHub. */
    renameLabel(from: string, to: string) {
      repo.labels.set(to, { ...repo.labels.get(from), updatedAt: clock.tick() }).delete(from);
      for (const pull of repo.pulls) {
        pull.labels = pull.labels.map((name) => (name === from ? to : name));
        for (const event of pull.timeline) if (event.label === from) event.label = to;
      }
    },
    /** Bottom first. */
    stack(...changes: GitHubChange[]) {
      const stack = changes.map((change) => change.pull);
      for (const pull of stack) pull.stack = stack;
    },
    /** The merge queue, which `ruleset({ mergeQueue: true })` turns on. It moves only when told to. */
    queue: {
      numbers: (base = 'main') => queueOf(repo, base).map(({ pull }) => pull.number),
      form: (base = 'main') => formGroups(repo, base).map((entry) => groupOf(repo, entry)),
      land: (base = 'main') => landGroups(repo, base).map((pull) => pull.number),
    },
  } satisfies World & Record<string, unknown>;
}
