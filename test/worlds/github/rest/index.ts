import { canPush, canSee, covers, ORGANIZATION, restLogin } from '../accounts.ts';
import { refuse, unmodelled } from '../errors.ts';
import { formerlyNamed } from '../../github-renames.ts';
import type { Repo } from '../state.ts';
import { type Call, notFound, paged, pathOf, Reply, type Routes, repoJson, route, userJson } from './call.ts';
import { gitRoutes } from './git.ts';
import { pullRoutes } from './pulls.ts';
import { ruleRoutes } from './rules.ts';
import { statusRoutes } from './statuses.ts';

const visibleRepos = ({ site, token }: Call) => [...site.repos.values()].filter((repo) => canSee(token, repo));

const siteRoutes: Routes = {
  'GET /repositories/:id': (call, id) => repoJson(visibleRepos(call).find((repo) => `${repo.id}` === id) ?? notFound()),
  'GET /user': ({ token }) =>
    token.app ? refuse(403, 'Resource not accessible by integration') : userJson(token.account),
  'GET /users/:login': ({ site }, login) => userJson(site.accounts.get(login) ?? notFound()),
  'GET /apps/:slug'({ site }, slug) {
    const { id, installation, isPrivate } = site.apps.get(slug) ?? notFound();
    if (isPrivate) notFound();
    return { id, slug, name: slug, node_id: `A_${id}`, permissions: installation?.permissions ?? {} };
  },
  'GET /orgs/:org/repos': (call, org) =>
    org === ORGANIZATION ? paged(call, visibleRepos(call), repoJson) : notFound(),
  'GET /orgs/:org/teams/:slug/members'(call, org, slug) {
    const isVisible = org === ORGANIZATION && covers(call.token.permissions.members, 'read');
    return paged(call, ((isVisible && call.site.teams.get(slug)) || notFound()).members, userJson);
  },
  'GET /installation/repositories'(call) {
    if (!call.token.app) refuse(403, 'You must authenticate with an installation access token.');
    const repos = visibleRepos(call);
    return paged(call, repos, repoJson, (repositories) => ({ total_count: repos.length, repositories }));
  },
};

const repoRoutes: Routes = {
  /** `permissions` is the person's role, however narrow the token; an app's are all false. */
  'GET /?'({ repo, token }) {
    const admin = repo.roles.get(token.account) === 'ADMIN';
    const push = canPush(repo, token.account);
    return {
      ...repoJson(repo),
      permissions: { admin, maintain: admin, push, triage: push, pull: !token.app },
      allow_merge_commit: repo.mergeMethods.includes('merge'),
      allow_squash_merge: repo.mergeMethods.includes('squash'),
      allow_rebase_merge: repo.mergeMethods.includes('rebase'),
      allow_auto_merge: false,
      delete_branch_on_merge: false,
    };
  },
  'GET /collaborators/:login/permission'({ repo, site }, login) {
    const account = site.accounts.get(login) ?? notFound(`${login} is not a user`);
    const role = repo.roles.get(account)?.toLowerCase() ?? 'none';
    return { permission: role, role_name: role, user: userJson(account) };
  },
  'GET /activity'(call) {
    const { ref, activity_type, actor, direction } = call.query;
    const wanted = call.repo.activity
      .filter(({ branch }) => !ref || ref.replace(/^refs\/heads\//, '') === branch)
      .filter(({ type, by }) => (activity_type ?? type) === type && (!actor || actor === restLogin(by)));
    return paged(
      call,
      direction === 'asc' ? wanted : wanted.reverse(),
      ({ id, type, branch, before, after, by, at }) => ({
        id,
        before: before?.oid ?? '0'.repeat(40),
        after: after?.oid ?? '0'.repeat(40),
        ref: `refs/heads/${branch}`,
        timestamp: at,
        activity_type: type,
        actor: userJson(by),
      }),
    );
  },
  ...pullRoutes,
  ...statusRoutes,
  ...ruleRoutes,
  ...gitRoutes,
};

/** Of a fork, only the activity can be read. */
function forkNamed({ site }: Call, fullName: string): Repo | undefined {
  const [owner, name] = fullName.split('/');
  const parent = site.repos.get(`${ORGANIZATION}/${name}`);
  const activity = parent?.pulls.flatMap(({ fork }) => (fork?.owner === owner ? fork.activity : []));
  return activity?.length > 0 ? { ...parent, activity } : undefined;
}

/** GitHub answers a former name with 301, or 307 for a write. Its own link has the id, where this has the name. */
function redirectTo({ site, method, url }: Call, { owner, name }: Repo, rest: string): Reply {
  const location = `${site.url}/api/v3/repos/${owner}/${name}${rest}${url.search}`;
  return new Reply(method === 'GET' ? 301 : 307, { message: 'Moved Permanently' }, { location });
}

export function answerRest(call: Call): unknown {
  const path = pathOf(call);
  const [, name, rest] = /^\/repos\/([^/]+\/[^/]+)(.*)$/.exec(path) ?? [];
  const repo = call.site.repos.get(name?.toLowerCase()) ?? (rest === '/activity' ? forkNamed(call, name) : undefined);
  const moved = name && !repo && formerlyNamed(call.site, name);
  if (moved && canSee(call.token, moved)) return redirectTo(call, moved, rest);
  if (name && !canSee(call.token, repo)) notFound();
  const handle = name ? route(repoRoutes, call.method, rest) : route(siteRoutes, call.method, path);
  return handle ? handle({ ...call, repo }) : unmodelled(`${call.method} ${path}`);
}
