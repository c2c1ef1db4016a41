// Read-only pages of the stored pull requests and the ledger. No page calls a forge.
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { RECEIPT } from '../../gate/merge/records.ts';
import { envelopeText } from '../../store/signing/envelope.ts';
import type { Service } from '../service.ts';
import { pullRequestKey } from '../store/pull-requests.ts';
import { findRepoByName } from '../store/repositories.ts';
import { isSameSecret } from '../../forges/webhooks.ts';
import { auditPages } from './audit.ts';
import { pullRequestPage } from './pull-request.ts';
import { pullRequestsPage } from './pull-requests.ts';
import { layout, loginPage, NOT_FOUND, type DashboardPage } from './layout.ts';
import { isLoggedIn, logIn } from './login.ts';
import { mergesPage } from './merges.ts';
import { FORGE_PARAMETER } from './paths.ts';
import { STYLES } from './styles.ts';

/** Only a path of this server, so that a link to the login cannot lead elsewhere. */
const OWN_PATH = /^\/(?!\/)[\w./%?=&-]*$/;

export function dashboardOf(service: Service, token: string): Hono {
  const { store, ledger, settings } = service;
  const app = new Hono();
  const show = async (context: Context, page: DashboardPage | null): Promise<Response> =>
    context.html(layout(page ?? NOT_FOUND), page ? 200 : 404);

  app.get('/style.css', (context) => context.body(STYLES, 200, { 'content-type': 'text/css; charset=utf-8' }));
  app.post(
    '/login',
    bodyLimit({ maxSize: 4096, onError: (context) => context.text('Too large.', 413) }),
    async (context) => {
      const form = new URLSearchParams(await context.req.text());
      const next = OWN_PATH.exec(form.get('next') ?? '')?.[0] ?? '/';
      if (!isSameSecret(form.get('token')?.trim(), token)) return context.html(layout(loginPage(next, true)), 401);
      logIn(context, token, settings.url?.startsWith('https:') ?? false);
      return context.redirect(next, 303);
    },
  );
  app.get('*', async (context, next) => {
    if (isLoggedIn(context, token)) return next();
    const { pathname, search } = new URL(context.req.url);
    return context.html(layout(loginPage(pathname + search, false)), 401);
  });

  app.get('/', async (context) => show(context, await pullRequestsPage(store, context.req.query())));
  app.get(`/changes/${FORGE_PARAMETER}/:path{[\\w./-]+}`, async (context) => {
    const [, repo, number] = /^(.+)\/(\d{1,9})$/.exec(context.req.param('path')) ?? [];
    const forge = context.req.param('forge');
    const baseUrl = service.access.hosts.get(forge);
    if (!repo || !baseUrl) return show(context, null);
    const site = { forge, baseUrl, repo };
    const repoId = context.req.query('id')?.match(/^\d+$/)?.[0] ?? (await findRepoByName(store, site))?.repo.repoId;
    return show(
      context,
      repoId ? await pullRequestPage(service, pullRequestKey({ site, repoId }, Number(number))) : null,
    );
  });
  app.get('/login', (context) => context.redirect('/'));
  app.get('/merges', async (context) => show(context, await mergesPage(ledger)));
  app.get('/receipts/:seq{\\d{1,15}}', async (context) => {
    const entry = await ledger.last(RECEIPT, { seq: Number(context.req.param('seq')) });
    if (!entry) return show(context, null);
    const disposition = `attachment; filename="receipt-${entry.seq}.json"`;
    const headers = { 'content-type': 'application/json', 'content-disposition': disposition };
    return context.body(envelopeText(entry.body.envelope), 200, headers);
  });
  const audit = auditPages(ledger);
  app.get('/audit', async (context) => show(context, await audit.findings()));
  app.get('/agents', async (context) => show(context, await audit.agents()));
  app.get('*', (context) => show(context, null));
  return app;
}
