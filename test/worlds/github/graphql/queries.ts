import { canSee, ORGANIZATION } from '../accounts.ts';
import { formerlyNamed } from '../../github-renames.ts';
import { refuse } from '../errors.ts';
import { hourlyBudget } from '../rate-limits.ts';
import type { Repo, Site, Token } from '../state.ts';
import { suiteView } from './checks.ts';
import { commentView, reviewView } from './discussion.ts';
import { commitView, refView } from './git.ts';
import type { Cost } from './limits.ts';
import { organizationView, userView } from './people.ts';
import { pullView } from './pull.ts';
import { queueView } from './queue.ts';
import { repositoryView } from './repository.ts';

export const noSuchNode = (id: string) => refuse(404, `Could not resolve to a node with the global id of '${id}'`);

/** An id is a kind, the repository's id, and a key within it. */
export function locate(site: Site, token: Token, id: string): { kind: string; repo: Repo; key: string } {
  const [, kind, repoId, key = ''] = /^([A-Z]+)_(\d+)(?:_(.+))?$/.exec(id) ?? [];
  const repo = [...site.repos.values()].find((each) => each.id === Number(repoId));
  return canSee(token, repo) ? { kind, repo, key } : noSuchNode(id);
}

function nodeView(site: Site, token: Token, id: string) {
  const { kind, repo, key } = locate(site, token, id);
  const [number, innerId] = key.split('_').map(Number);
  const pull = repo.pulls[number - 1];
  const within = (list: string, view) => {
    const item = pull?.[list].find((each) => each.id === innerId);
    return item && view(repo, pull, item);
  };
  const views = {
    R: () => repositoryView(repo),
    PR: () => pull && pullView(repo, pull),
    C: () => commitView(repo, repo.commits.get(key)),
    CS: () => repo.suites.has(number) && suiteView(repo, repo.suites.get(number)),
    REF: () => refView(repo, key),
    MQ: () => queueView(repo, key),
    IC: () => within('comments', commentView),
    PRR: () => within('reviews', reviewView),
  };
  return views[kind]?.() || noSuchNode(id);
}

export function queries(site: Site, cost: Cost) {
  return {
    viewer: (_, token: Token) => userView(token.account),
    rateLimit(_, token: Token) {
      const { reset, ...budget } = hourlyBudget(site, token, 'graphql');
      return { ...cost, ...budget, resetAt: new Date(reset * 1000).toISOString() };
    },
    node: ({ id }, token: Token) => nodeView(site, token, id),
    // A thrown error would null the whole list; a returned one nulls only its own place.
    nodes: ({ ids }, token: Token) =>
      ids.map((id) => {
        try {
          return nodeView(site, token, id);
        } catch (error) {
          return error;
        }
      }),
    user: ({ login }) =>
      userView(site.accounts.get(login) ?? refuse(404, `Could not resolve to a User with the login of '${login}'.`)),
    organization({ login }) {
      if (login.toLowerCase() !== ORGANIZATION)
        refuse(404, `Could not resolve to an Organization with the login of '${login}'.`);
      return organizationView(site);
    },
    repository({ owner, name }, token: Token) {
      const repo = site.repos.get(`${owner}/${name}`.toLowerCase()) ?? formerlyNamed(site, `${owner}/${name}`);
      if (!canSee(token, repo)) refuse(404, `Could not resolve to a Repository with the name '${owner}/${name}'.`);
      return repositoryView(repo);
    },
  };
}
