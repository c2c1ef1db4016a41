import { covers, ORGANIZATION } from '../accounts.ts';
import { failField, refuse } from '../errors.ts';
import type { Account, App, Identity, Site, Token } from '../state.ts';
import { connection } from './connection.ts';

export function actorView(account: Account | null) {
  return account && { __typename: account.type, id: `U_${account.id}`, databaseId: account.id, login: account.login };
}

/** Where the schema allows only a User, a bot appears as one, with its `[bot]`. */
export function userView(account: Account | null) {
  const login = account?.type === 'Bot' ? `${account.login}[bot]` : account?.login;
  return account && { ...actorView(account), __typename: 'User', login };
}

export const gitActorView = ({ name, email, account }: Identity, date: string) => ({
  name,
  email,
  date,
  user: userView(account),
});

export function appView(app?: App | null) {
  if (app?.isPrivate) return () => failField('FORBIDDEN');
  return app ? { __typename: 'App', id: `A_${app.id}`, databaseId: app.id, slug: app.slug, name: app.slug } : null;
}

export function teamView(site: Site, slug: string) {
  const team = site.teams.get(slug);
  if (!team) return null;
  return {
    __typename: 'Team',
    id: `T_${team.id}`,
    databaseId: team.id,
    slug,
    name: slug,
    combinedSlug: `${ORGANIZATION}/${slug}`,
    members(args) {
      const members = team.members.filter(({ login }) => login.includes(args.query ?? ''));
      return connection(members, args, userView, { handled: ['membership', 'query'] });
    },
  };
}

export function organizationView(site: Site) {
  return {
    __typename: 'Organization',
    id: 'O_1',
    login: ORGANIZATION,
    team({ slug }, token: Token) {
      if (!covers(token.permissions.members, 'read')) refuse(403, 'Resource not accessible by integration');
      return teamView(site, slug.toLowerCase());
    },
  };
}
