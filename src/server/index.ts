// The always-on gate. It adds no gate logic: events and timers wake the same jobs that the commands run.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { type Logger, pino } from 'pino';
import { HeadlockError, messageOf } from '../core/errors.ts';
import type { Site } from '../forges/site.ts';
import { parseRepoUrl } from '../forges/urls.ts';
import { noWriterCredential } from '../forges/writers.ts';
import { receiptKey } from '../gate/receipt/key.ts';
import { openMetrics } from './metrics.ts';
import { LANE_OF, LANES, type Task } from './queue/queue.ts';
import { routesOf } from './routes.ts';
import type { Service } from './service.ts';
import type { Settings } from './settings.ts';
import { openStorage, prune } from './store/open.ts';
import { type Access, openAccess } from './work/access.ts';
import { type Merge, mergerOf } from './work/merge.ts';
import { runnerOf } from './work/runner.ts';
import { startWorkers } from './work/workers.ts';

/** GitHub gives up on a delivery after ten seconds, so a request that takes longer to arrive is of no use. */
const LIMITS = { requestTimeout: 10_000, headersTimeout: 5000, connectionsCheckingInterval: 1000 };
const MAX_CONNECTIONS = 1000;
/** Longer than a proxy keeps an idle connection, so that it never sends a delivery down one that is closing. */
const KEEP_ALIVE_MS = 125_000;
const PRUNE_EVERY_MS = 3_600_000;

export interface RunningServer {
  readonly log: Logger;
  /** Stops listening, finishes the requests and tasks in hand, and closes the database. */
  stop(): Promise<void>;
}

export async function startServer(settings: Settings): Promise<RunningServer> {
  const { env, gates, writes } = settings;
  const log = pino({ timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } });
  const complain = (error: unknown): void => log.error(messageOf(error));
  const access = await openAccess(settings);
  const named = settings.repos.map((url) => siteIn(access, settings, url));
  const key = writes ? await receiptKey(env) : null;
  const storage = await openStorage(env, complain);
  const first = firstTasks(access, named).map((task) => storage.queue.add(task));
  const { http, address } = await Promise.all(first)
    .then(() => listen(settings.port))
    .catch(async (error: unknown) => {
      await storage.close();
      throw error;
    });

  const stopper = new AbortController();
  // Replicas listen on different ports, and would rewrite each other's links.
  const ownUrl = storage.ledger.backend.dialect === 'sqlite' ? address : undefined;
  const service: Service = {
    ...storage,
    settings,
    access,
    log,
    metrics: openMetrics(storage),
    stopping: stopper.signal,
    dashboardUrl: settings.url ?? (settings.loginToken ? ownUrl : undefined),
    async owe(task, afterMs = 0) {
      await storage.queue.add(task, afterMs);
      if (afterMs === 0) workers.poke(LANE_OF[task.kind]);
    },
  };
  const merge: Merge = key ? mergerOf(service, key) : () => Promise.reject(noWriterCredential());
  const lanes = LANES.filter((lane) => (lane === 'merge' ? writes : gates));
  const workers = startWorkers(service, lanes, runnerOf(service, merge));
  const answer = getRequestListener(routesOf(service).fetch);
  http.on('request', (request, response) => void answer(request, response));
  const pruning = setInterval(() => void prune(storage.store).catch(complain), PRUNE_EVERY_MS);

  const facts = { url: address, lanes, forges: [...access.hosts.values()], ledger: storage.ledger.backend.name };
  log.info({ ...facts, dashboard: gates && settings.loginToken !== null, publicKey: key?.publicPath }, 'listening');

  return {
    log,
    async stop() {
      stopper.abort();
      clearInterval(pruning);
      const closed = once(http.close(), 'close');
      await workers.drain();
      http.closeIdleConnections();
      await closed;
      await storage.close();
    },
  };
}

function firstTasks({ apps }: Access, named: readonly Site[]): Task[] {
  const discovery = [...apps.values()].map(({ home }): Task => ({ kind: 'discover', site: home }));
  return [...discovery, ...named.map((site): Task => ({ kind: 'sweep', site }))];
}

function siteIn({ hosts }: Access, { env }: Settings, url: string): Site {
  const site = parseRepoUrl(url, env);
  if (hosts.get(site.forge) === site.baseUrl) return site;
  throw new HeadlockError(`The server has no credential for ${site.baseUrl}.`, 'Set its host and token.');
}

async function listen(port: number): Promise<{ http: Server; address: string }> {
  const http = createServer({ ...LIMITS, keepAliveTimeout: KEEP_ALIVE_MS });
  http.maxConnections = MAX_CONNECTIONS;
  await once(http.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new HeadlockError(`Cannot listen on port ${port}: ${messageOf(error)}.`, 'Choose another with --port.');
  });
  return { http, address: `http://127.0.0.1:${(http.address() as AddressInfo).port}` };
}
