import { randomBytes } from 'node:crypto';
import { refuse } from './errors.ts';
import {
  type Account,
  type App,
  type Identity,
  nextId,
  type Permissions,
  type Repo,
  type Site,
  type Token,
} from './state.ts';

export const ORGANIZATION = 'acme';
export const ACTIONS = 'github-actions';

/** An actor, an app's slug, any other login (`name[bot]` for a bot), or an account. */
export type Who = string | Account;

const ALIASES = { greptile: 'greptile-apps[bot]', fullsend: 'fullsend-ai-review[bot]', reviewbot: 'reviewbot[bot]' };
const REAL_ACCOUNT_IDS = {
  'github-actions[bot]': 41898282,
  'dependabot[bot]': 49699333,
  'renovate[bot]': 29139614,
  'greptile-apps[bot]': 165735046,
  'fullsend-ai-review[bot]': 278716355,
  'coderabbitai[bot]': 136622811,
  'copilot-pull-request-reviewer[bot]': 175728472,
  'claude[bot]': 209825114,
  'cursor[bot]': 206951365,
  'chatgpt-codex-connector[bot]': 199175422,
  'web-flow': 19864447,
};
const REAL_APP_IDS = { [ACTIONS]: 15368, 'greptile-apps': 867647 };

export const READ: Permissions = {
  metadata: 'read',
  contents: 'read',
  pull_requests: 'read',
  checks: 'read',
  statuses: 'read',
  actions: 'read',
  members: 'read',
};
export const WRITE: Permissions = {
  ...READ,
  contents: 'write',
  pull_requests: 'write',
  statuses: 'write',
  merge_queues: 'write',
};

/** Finds the account, or makes it. */
export function accountOf(site: Site, who: Who): Account {
  if (typeof who !== 'string') return who;
  const name = ALIASES[who] ?? who;
  if (!site.accounts.has(name)) {
    const login = name.replace(/\[bot]$/, '');
    site.accounts.set(name, {
      type: login === name ? 'User' : 'Bot',
      login,
      id: REAL_ACCOUNT_IDS[name] ?? nextId(site),
    });
  }
  return site.accounts.get(name);
}

/** Finds the app, or makes it. */
export function appOf(site: Site, slug: string): App {
  if (!site.apps.has(slug))
    site.apps.set(slug, { id: REAL_APP_IDS[slug] ?? nextId(site), slug, bot: accountOf(site, `${slug}[bot]`) });
  return site.apps.get(slug);
}

export const restLogin = (account: Account) => (account.type === 'Bot' ? `${account.login}[bot]` : account.login);

export function identityOf(account: Account): Identity {
  return { name: restLogin(account), email: `${account.id}+${restLogin(account)}@users.noreply.github.com`, account };
}

export function issueToken(site: Site, token: Token): string {
  const secret = `${token.app ? `ghs_${token.app.id}` : 'github_pat'}_${randomBytes(24).toString('hex')}`;
  site.tokens.set(secret, token);
  return secret;
}

export const canPush = (repo: Repo, account: Account | null) => ['ADMIN', 'WRITE'].includes(repo.roles.get(account));
export const canSee = (token: Token, repo?: Repo) => repo !== undefined && (token.repos?.includes(repo) ?? true);
export const covers = (held: string | undefined, level: string) => held === 'write' || held === level;

/** A person's token can do what both it and the person's role allow. */
export function may(token: Token, repo: Repo, permission: string, level: 'read' | 'write' = 'read'): boolean {
  if (!covers(token.permissions[permission], level)) return false;
  if (token.app) return true;
  if (permission === 'administration') return repo.roles.get(token.account) === 'ADMIN';
  return level === 'read' || canPush(repo, token.account);
}

export function demand(token: Token, repo: Repo, permission: string, level: 'read' | 'write' = 'read') {
  if (!may(token, repo, permission, level))
    refuse(403, `Resource not accessible by ${token.app ? 'integration' : 'personal access token'}`);
}
