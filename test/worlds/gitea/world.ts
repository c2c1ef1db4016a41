import type { Actor, World } from '../world.ts';
import { type Api, type Caller, nullIfMissing, ORGANIZATION, WRITERS } from './api.ts';
import { changeOf } from './change.ts';
import { createClone } from './clone.ts';
import type { Rechecks } from './rechecks.ts';
import { postForm } from './web.ts';

export type Server = {
  url: string;
  password: string;
  scratch: string;
  api: Api;
  tokens: Record<Caller, string>;
  rechecks: Rechecks;
};
export type Repository = Awaited<ReturnType<typeof createRepository>>;
export type GiteaWorld = ReturnType<typeof worldOf>;

function once<T>(make: (key: string) => Promise<T>) {
  const made = new Map<string, Promise<T>>();
  return (key: string) => made.get(key) ?? made.set(key, make(key)).get(key);
}

export async function createRepository(server: Server, name: string) {
  const fullName = `${ORGANIZATION}/${name}`;
  const api: Api = (by, method, path, body) => server.api(by, method, `/repos/${fullName}${path}`, body);
  const settings = { name, private: true, auto_init: true, readme: 'Default' };
  const {
    id,
    html_url: url,
    clone_url: remote,
  } = await server.api('owner', 'POST', `/orgs/${ORGANIZATION}/repos`, settings);
  for (const login of WRITERS) await api('owner', 'PUT', `/collaborators/${login}`, { permission: 'write' });
  await api('owner', 'PUT', '/collaborators/stranger', { permission: 'read' });
  return {
    server,
    fullName,
    url,
    remote,
    api,
    clone: await createClone(server.scratch, server.tokens),
    moving: <T>(branch: string, move: () => Promise<T>) => server.rechecks.after(id, branch, move),
    labelId: once(async (label) => (await api('owner', 'POST', '/labels', { name: label, color: '#336699' })).id),
    forkRemote: once(async (login) => (await api(login as Actor, 'POST', '/forks', {})).clone_url),
  };
}

export function worldOf(repository: Repository) {
  const { api, clone, remote, server } = repository;
  const env = { GITEA_HOST: new URL(repository.url).host, GITEA_TOKEN: server.tokens.reader };
  const branchOf = (name: string) => api('owner', 'GET', `/branches/${encodeURIComponent(name)}`).catch(nullIfMissing);
  const tip = async (branch: string) => (await branchOf(branch))?.commit.id ?? null;
  const startOf = async (branch: string, otherwise: string) =>
    clone.obtain(remote, (await tip(branch)) ?? (await tip(otherwise)));
  let opened = 0;

  return {
    forge: 'gitea',
    repoUrl: repository.url,
    env,
    writerEnv: { ...env, HEADLOCK_WRITER_TOKEN: server.tokens.writer },
    tokens: server.tokens,
    /** Takes paths under this repository, such as `/hooks`. */
    api,
    /** Posts a form under this repository's pages, for what the API cannot do. */
    postForm: (by: Actor, path: string, form = {}) =>
      postForm(server.url, by, server.password, `/${repository.fullName}${path}`, form),
    /** To make commits and push them with no waiting, as a race needs. */
    clone,
    remote,
    login: (actor) => actor,
    tip,
    async commit(files, { branch = 'main', by = 'owner', message = 'Update files' } = {}) {
      const commit = await clone.commit(await startOf(branch, 'main'), files, by, message);
      await repository.moving(branch, () => clone.push(remote, by, commit, branch));
      return commit;
    },
    async protect(branch, { requiredChecks = [] }) {
      const checks = { enable_status_check: requiredChecks.length > 0, status_check_contexts: requiredChecks };
      const rule = { rule_name: branch, enable_push: true, ...checks };
      const update = () =>
        api('owner', 'PATCH', `/branch_protections/${encodeURIComponent(branch)}`, rule).catch(nullIfMissing);
      await repository.moving(
        branch,
        async () => (await update()) ?? api('owner', 'POST', '/branch_protections', rule),
      );
    },
    async open(files, options = {}) {
      const count = ++opened;
      const {
        by = 'coder',
        base = 'main',
        branch = `change-${count}`,
        title = `Change ${count}`,
        draft,
        fork,
      } = options;
      const start = await startOf(fork ? base : branch, base);
      const head = files ? await clone.commit(start, files, by, options.message ?? title) : start;
      const source = fork ? await repository.forkRemote(by) : remote;
      await clone.push(source, by, head, branch);
      const request = { base, head: fork ? `${by}:${branch}` : branch, title: draft ? `WIP: ${title}` : title };
      const { number, html_url: url } = await api(by, 'POST', '/pulls', request);
      return changeOf(repository, { number, url, author: by, branch, base, remote: source, head });
    },
  } satisfies World & Record<string, unknown>;
}
