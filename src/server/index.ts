// The always-on gate. It adds no gate logic: events and timers wake the same jobs that the commands run.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Logger } from 'pino';
import { HeadlockError, messageOf } from '../core/errors.ts';
import type { Site } from '../forges/site.ts';
import { parseRepoUrl } from '../forges/urls.ts';
import { noWriterCredential } from '../forges/writers.ts';
import { receiptKey } from '../gate/receipt/key.ts';
import { withMemoryFallback } from '../store/queue/fallback.ts';
import { openLog } from './log.ts';
import { openMetrics } from './metrics.ts';
import { routesOf } from './routes.ts';
import type { Service } from './service.ts';
import type { Settings } from './settings.ts';
import { watchHealth } from './store/health.ts';
import { openStorage } from './store/open.ts';
import { enqueueFirstTasks, keepUp } from './upkeep.ts';
import { type Access, openAccess } from './work/access.ts';
import { type Merge, mergerOf } from './work/merge.ts';
import { trackRateLimits } from './work/rate-limits.ts';
import { startRounds } from './work/rounds.ts';
import { runnerOf } from './work/runner.ts';
import { LANES, ROUTING } from './work/task.ts';
import { startWorkers } from './work/workers.ts';

/** GitHub gives up on a delivery after ten seconds, so a request that takes longer to arrive is of no use. */
const LIMITS = { requestTimeout: 10_000, headersTimeout: 5000, connectionsCheckingInterval: 1000 };
const MAX_CONNECTIONS = 1000;
/** Longer than a proxy keeps an idle connection, so that it never sends a delivery down one that is closing. */
const KEEP_ALIVE_MS = 125_000;

export interface RunningServer {
  readonly log: Logger;
  /** Stops listening, finishes the requests and tasks in progress, and closes the database. */
  stop(): Promise<void>;
}

export async function startServer(settings: Settings): Promise<RunningServer> {
  const { env, gates, writes } = settings;
  const access = await openAccess(settings);
  const named = settings.repos.map((url) => siteIn(access, settings, url));
  const key = writes ? await receiptKey(env) : null;
  const log = openLog();
  const storage = await openStorage(env, (error) => log.error(messageOf(error)));
  const { http, address, isEveryAddress } = await listen(settings).catch(async (error: unknown) => {
    await storage.close();
    throw error;
  });

  const stopper = new AbortController();
  const hosts = [...access.hosts.values()];
  const health = watchHealth(storage.probe);
  const queue = withMemoryFallback(storage.queue, ROUTING, health);
  // On PostgreSQL it is one of several replicas, whose own address is not where people reach it.
  const isOwnAddressUsable = settings.loginToken && storage.ledger.backend.dialect === 'sqlite' && !isEveryAddress;
  const service: Service = {
    ...storage,
    queue,
    health,
    settings,
    access,
    log,
    limits: trackRateLimits((site) => access.accountOf(site)),
    rounds: startRounds(storage.store, access, settings.sweepMs),
    metrics: openMetrics({ ...storage, queue }, health, hosts),
    stopping: stopper.signal,
    dashboardUrl: settings.url ?? (isOwnAddressUsable ? address : undefined),
    openWithdrawals: new Map(),
    async enqueue(task, afterMs = 0) {
      await queue.add(task, afterMs);
      if (afterMs === 0) workers.poke(ROUTING.laneOf(task));
    },
  };
  const answer = getRequestListener(routesOf(service).fetch);
  http.on('request', (request, response) => void answer(request, response));

  const merge: Merge = key ? mergerOf(service, key) : () => Promise.reject(noWriterCredential());
  const lanes = LANES.filter((lane) => (lane === 'merge' ? writes : gates));
  const hostLanes = lanes.flatMap((lane) =>
    (lane === 'merge' ? access.writerHosts : hosts).map((baseUrl) => ({ baseUrl, lane })),
  );
  const workers = startWorkers(service, hostLanes, runnerOf(service, merge));
  await enqueueFirstTasks(service, named);
  const upkeep = keepUp(service);

  const facts = {
    url: address,
    lanes,
    forges: hosts,
    mergesOn: access.writerHosts,
    ledger: storage.ledger.backend.name,
  };
  log.info({ ...facts, dashboard: gates && settings.loginToken !== null, publicKey: key?.publicPath }, 'listening');

  return {
    log,
    async stop() {
      stopper.abort();
      const closed = once(http.close(), 'close');
      await Promise.all([workers.drain(), upkeep]);
      http.closeIdleConnections();
      await closed;
      await storage.close();
    },
  };
}

function siteIn({ hosts }: Access, { env }: Settings, url: string): Site {
  const site = parseRepoUrl(url, env);
  if (hosts.get(site.forge) === site.baseUrl) return site;
  throw new HeadlockError(`The server has no credential for ${site.baseUrl}.`, 'Set its host and token.');
}

async function listen({ host, port }: Settings): Promise<{ http: Server; address: string; isEveryAddress: boolean }> {
  const http = createServer({ ...LIMITS, keepAliveTimeout: KEEP_ALIVE_MS });
  http.maxConnections = MAX_CONNECTIONS;
  await once(http.listen(port, host), 'listening').catch((error: unknown) => {
    const message = `Cannot listen on port ${port} of ${host}: ${messageOf(error)}.`;
    throw new HeadlockError(message, 'Choose another with --port or --host.');
  });
  const bound = http.address() as AddressInfo;
  const address = `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
  return { http, address, isEveryAddress: ['0.0.0.0', '::'].includes(bound.address) };
}
