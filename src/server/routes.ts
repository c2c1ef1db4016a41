import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { messageOf } from '../core/errors.ts';
import { dashboardOf } from './dashboard/index.ts';
import { isLoggedIn } from './dashboard/login.ts';
import { FORGE_PARAMETER } from './dashboard/paths.ts';
import { checkReadiness } from './readiness.ts';
import type { Service } from './service.ts';
import { bodyReader } from './webhooks/body.ts';
import { ANSWERS, receive } from './webhooks/intake.ts';

type App = Hono<{ Bindings: HttpBindings }>;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-store',
};

export function routesOf(service: Service): App {
  const { settings, metrics, log, stopping } = service;
  const app: App = new Hono();
  app.use((context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    if (stopping.aborted) context.header('connection', 'close');
    return next();
  });
  app.onError((error, context) => {
    log.error({ path: context.req.path }, messageOf(error));
    return context.text("The request failed. The server's log says why.", 503);
  });

  app.get('/healthz', (context) => context.text('ok'));
  app.get('/readyz', async (context) => {
    const { isReady, text } = await checkReadiness(service);
    return context.text(text, isReady ? 200 : 503);
  });
  if (settings.gates) takeWebhooks(app, service);

  const token = settings.loginToken;
  if (!token)
    return app.all('*', (context) => context.text('Set HEADLOCK_DASHBOARD_TOKEN to see pages and metrics.', 404));
  app.get('/metrics', async (context) =>
    isLoggedIn(context, token)
      ? context.text(await metrics.registry.metrics(), 200, { 'content-type': metrics.registry.contentType })
      : context.text('Send the login token as a bearer token.', 401, { 'www-authenticate': 'Bearer' }),
  );
  if (settings.gates) app.route('/', dashboardOf(service, token));
  return app;
}

function takeWebhooks(app: App, service: Service): void {
  const readBody = bodyReader();
  app.post(`/webhooks/${FORGE_PARAMETER}`, async (context) => {
    const forge = context.req.param('forge');
    const { incoming: request } = context.env;
    const answer = await receive(service, readBody, { forge, headers: context.req.raw.headers, request });
    const [status, text] = ANSWERS[answer];
    service.metrics.deliveries.inc({ forge, answer });
    // Whoever lacks the secret must not be able to fill the log.
    if (['malformed', 'no-forge', 'other-host'].includes(answer)) service.log.warn({ forge, answer }, text);
    return context.text(text, status, request.complete ? {} : { connection: 'close' });
  });
}
