// GitHub Apps: the calls that take a JWT.
import { generateKeyPairSync, verify } from 'node:crypto';
import { appOf, covers, issueToken, ORGANIZATION, WRITE } from '../accounts.ts';
import { refuse } from '../errors.ts';
import { type App, nextId, type Permissions, type Repo, type Site } from '../state.ts';
import { type Call, notFound, paged, pathOf, Reply, type Routes, repoJson, route } from './call.ts';

export type AppOptions = { slug?: string; permissions?: Permissions; worlds?: { repo: Repo }[] };

const HOUR = 3_600_000;
const MAX_JWT_SECONDS = 600;

export function installApp(site: Site, { slug, permissions = { ...WRITE }, worlds }: AppOptions = {}) {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const installation = { id: nextId(site), permissions, repos: worlds?.map((world) => world.repo), minted: [] };
  const app = Object.assign(appOf(site, slug ?? `headlock-${installation.id}`), { publicKey, installation });
  const key = privateKey.export({ type: 'pkcs1', format: 'pem' }) as string;
  return Object.assign(app, { key, env: { HEADLOCK_APP_ID: String(app.id), HEADLOCK_APP_KEY: key } });
}

function decoded(part: string) {
  try {
    return JSON.parse(Buffer.from(part, 'base64url').toString());
  } catch {
    return {};
  }
}

function signerOf({ site, secret = '' }: Call): App {
  const [header, payload = '', signature = ''] = secret.split('.');
  const { iss, iat, exp } = decoded(payload);
  const app = [...site.apps.values()].find(({ id, publicKey }) => publicKey && String(id) === String(iss));
  const isSigned =
    app &&
    verify('RSA-SHA256', Buffer.from(`${header}.${payload}`), app.publicKey, Buffer.from(signature, 'base64url'));
  if (decoded(header).alg !== 'RS256' || !isSigned) refuse(401, 'A JSON web token could not be decoded');
  const now = (Date.now() + (site.clockLeadMs ?? 0)) / 1000;
  if (!(iat <= now)) refuse(401, "'Issued at' claim ('iat') must be an Integer representing a time in the past");
  if (!(exp > now)) refuse(401, "'Expiration time' claim ('exp') must be a numeric value representing the future");
  if (exp > now + MAX_JWT_SECONDS) refuse(401, "'Expiration time' claim ('exp') is too far in the future");
  return app;
}

const reposOf = (site: Site, app: App) => app.installation.repos ?? [...site.repos.values()];
const selectionOf = (repos?: Repo[]) => (repos ? 'selected' : 'all');

function installationJson({ id: app_id, slug, installation: { id, permissions, repos } }: App) {
  const account = { login: ORGANIZATION, id: 1, type: 'Organization' };
  return {
    id,
    app_id,
    app_slug: slug,
    account,
    permissions,
    repository_selection: selectionOf(repos),
    suspended_at: null,
  };
}

function mint({ site, body }: Call, app: App): Reply {
  const { installation } = app;
  const { repositories = [], repository_ids = [], permissions: wanted = installation.permissions } = body;
  const named = [...repositories, ...repository_ids].map(
    (key) =>
      reposOf(site, app).find(({ id, name }) => key === id || key === name) ??
      refuse(
        422,
        'There is at least one repository that does not exist or is not accessible to the parent installation.',
      ),
  );
  if (!Object.entries<string>(wanted).every(([name, level]) => covers(installation.permissions[name], level)))
    refuse(422, 'The permissions requested are not granted to this installation.');
  const repos = named.length > 0 ? named : installation.repos;
  const permissions = { ...wanted, metadata: 'read' };
  const expiresAt = Date.now() + HOUR;
  const token = issueToken(site, { account: app.bot, app, permissions, repos, expiresAt });
  installation.minted.push({ token, request: body });
  const scope = { permissions, repository_selection: selectionOf(repos), repositories: repos?.map(repoJson) };
  return new Reply(201, { token, expires_at: new Date(expiresAt).toISOString(), ...scope });
}

const routes: Routes = {
  'GET /app'(call) {
    const { id, slug, installation } = signerOf(call);
    return { id, slug, name: slug, node_id: `A_${id}`, permissions: installation.permissions };
  },
  'GET /app/installations': (call) => paged(call, [signerOf(call)], installationJson),
  'GET /orgs/:org/installation': (call, org) => (org === ORGANIZATION ? installationJson(signerOf(call)) : notFound()),
  'GET /repos/:owner/:name/installation'(call, owner, name) {
    const app = signerOf(call);
    const repo = call.site.repos.get(`${owner}/${name}`.toLowerCase());
    return reposOf(call.site, app).includes(repo) ? installationJson(app) : notFound();
  },
  'POST /app/installations/:id/access_tokens'(call, id) {
    const app = signerOf(call);
    return Number(id) === app.installation.id ? mint(call, app) : notFound();
  },
  'DELETE /installation/token': ({ site, secret }) =>
    site.tokens.get(secret)?.app && site.tokens.delete(secret) ? new Reply(204) : refuse(401, 'Bad credentials'),
};

/** Undefined where the call is not one of these. */
export const answerApp = (call: Call) => route(routes, call.method, pathOf(call))?.(call);
