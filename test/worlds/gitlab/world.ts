import { randomBytes } from 'node:crypto';
import type { Files, World } from '../world.ts';
import { actionsOn, changeOf } from './change.ts';
import { moveBranch, type OpenOptions, openMergeRequest, trainOf } from './merge-requests.ts';
import { advanceTrain, board, buildTrain } from './merging.ts';
import { type CommitOptions, commitFiles, findCommit } from './repository.ts';
import { nextId, type Project, ROLES, type Settings, type Token, userOf } from './state.ts';

export type GitLabWorld = ReturnType<typeof worldOf>;

export function worldOf(project: Project) {
  const { site, clock } = project;
  const user = (name: string) => userOf(site, name);
  function token(name: string, scope: Token['scope'] = 'api') {
    const secret = `glpat-${randomBytes(15).toString('hex')}`;
    site.tokens.set(secret, { user: user(name), scope });
    return secret;
  }
  const env = { GITLAB_HOST: new URL(site.url).host, GITLAB_TOKEN: token('reader') };

  return {
    forge: 'gitlab',
    /** The state behind every answer. */
    project,
    clock,
    repoUrl: project.url,
    env,
    writerEnv: { ...env, HEADLOCK_WRITER_TOKEN: token('writer') },
    token,
    user,
    login: (name: string) => name,
    configure: (settings: Partial<Settings>) => void Object.assign(project.settings, settings),
    /** With `none`, the account can no longer see the project. */
    setRole: (name: string, role: keyof typeof ROLES) => void project.roles.set(user(name), ROLES[role]),
    /** Makes the account a member from now on. */
    join(name: string, role: keyof typeof ROLES) {
      project.roles.set(user(name), ROLES[role]);
      project.joined.set(user(name), clock.tick());
    },

    async commit(files: Files, { branch = 'main', ...options }: CommitOptions & { branch?: string } = {}) {
      const commit = commitFiles(project, findCommit(project, branch) ?? findCommit(project, 'HEAD'), files, options);
      moveBranch(project, branch, commit, user(options.by ?? 'owner'));
      return commit.oid;
    },
    tip: async (branch: string) => project.branches.get(branch)?.oid ?? null,
    /** Points a branch at a commit or at another branch's tip. Null deletes it. */
    setBranch: (branch: string, ref: string | null) =>
      moveBranch(project, branch, ref === null ? undefined : findCommit(project, ref), user('owner')),
    open: async (files: Files, options?: OpenOptions) => changeOf(openMergeRequest(project, files, options)),

    /** The name may hold `*`. GitLab can require a check by name only as an external status check. */
    async protect(name: string, options: { requiredChecks?: string[]; push?: number[]; merge?: number[] } = {}) {
      const { requiredChecks = [], push = [ROLES.maintainer], merge = [ROLES.maintainer] } = options;
      project.protectedBranches = project.protectedBranches.filter((rule) => rule.name !== name);
      project.protectedBranches.push({ name, push, merge, allowForcePush: false });
      project.statusChecks = requiredChecks.map((check) => ({ id: nextId(site), name: check }));
      project.settings.statusChecksMustSucceed = requiredChecks.length > 0;
    },
    /** Groups belong to the forge, which all its worlds share. Gives `@acme/path`. */
    team(path: string, members: string[]) {
      site.groups.set(`acme/${path}`.toLowerCase(), members.map(user));
      return `@acme/${path}`;
    },
    /** A label keeps its id, and its events, under the new name. */
    renameLabel: (from: string, title: string) =>
      void Object.assign(project.labels.get(from), { title, updatedAt: clock.tick() }),

    /** The merge train, which `configure({ trains: true })` turns on. It moves only when told to. */
    train: {
      numbers: (base = 'main') => trainOf(project, base).map((car) => car.mergeRequest.iid),
      add: ({ request }, { by = 'owner', squash = false } = {}) => board(request, user(by), squash),
      /** Starts the pipelines that are due, and gives every car's, front first. */
      build: (base = 'main') => buildTrain(project, base).map((car) => actionsOn(car.pipeline)),
      /** Gives the numbers that merged. */
      advance: (base = 'main') => advanceTrain(project, base),
    },
  } satisfies World & Record<string, unknown>;
}
