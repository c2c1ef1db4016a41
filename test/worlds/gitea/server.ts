// Starts the real Gitea from PATH, in a folder of its own and with none of the caller's environment.
import { randomBytes } from 'node:crypto';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { listen } from '../loopback.ts';
import { startPagingProxy } from './paging-proxy.ts';
import { until } from './wait.ts';

export const ADMIN = 'siteadmin';

export type Options = {
  /** Keeps all of Gitea's default queues, under which pushes and webhooks lag by up to 2 s. */
  slowQueues?: boolean;
  /** Puts the paging proxy between Headlock and Gitea. GITEA_PAGES_BY_DEFAULT=1 does so for every suite. */
  pagesByDefault?: boolean;
  /** Turns Actions on. With no runner, its jobs only wait. */
  actions?: boolean;
};

/** Gitea refuses to run as root. */
function runAs() {
  if (process.getuid() !== 0) return { name: userInfo().username };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execaSync('id', [flag, 'nobody']).stdout));
  return { name: 'nobody', uid, gid };
}

function configuration(
  folder: string,
  user: string,
  port: number,
  publicUrl: string,
  { slowQueues, actions }: Options,
): string {
  const url = `http://127.0.0.1:${port}/`;
  const off = { ENABLED: false };
  const sections = {
    DEFAULT: { RUN_USER: user, RUN_MODE: 'prod', WORK_PATH: folder },
    server: {
      HTTP_ADDR: '127.0.0.1',
      HTTP_PORT: port,
      DOMAIN: '127.0.0.1',
      ROOT_URL: `${publicUrl}/`,
      LOCAL_ROOT_URL: url,
      OFFLINE_MODE: true,
      DISABLE_SSH: true,
    },
    database: {
      DB_TYPE: 'sqlite3',
      PATH: join(folder, 'gitea.db'),
      SQLITE_JOURNAL_MODE: 'WAL',
      SQLITE_TIMEOUT: 20_000,
    },
    security: { INSTALL_LOCK: true, SECRET_KEY: randomBytes(32).toString('hex'), PASSWORD_HASH_ALGO: 'pbkdf2_v1' },
    service: { DISABLE_REGISTRATION: true },
    repository: { DEFAULT_BRANCH: 'main', DISABLE_MIGRATIONS: true },
    webhook: { ALLOWED_HOST_LIST: 'loopback' },
    picture: { DISABLE_GRAVATAR: true, ENABLE_FEDERATED_AVATAR: false },
    indexer: { ISSUE_INDEXER_TYPE: 'db' },
    queue: { TYPE: slowQueues ? 'level' : 'channel' },
    // A channel queue marks an item as queued only after handing it over. Were the taker quicker, the mark would
    // stay and that pull request would be "checking" for good.
    'queue.pr_patch_checker': { TYPE: 'level' },
    log: { MODE: 'console', LEVEL: 'Warn' },
    'cron.update_checker': off,
    actions: { ENABLED: actions === true },
    mirror: off,
    packages: off,
  };
  return Object.entries(sections)
    .flatMap(([name, keys]) => [`[${name}]`, ...Object.entries(keys).map((pair) => pair.join(' = '))])
    .join('\n');
}

async function freePort(): Promise<number> {
  const { port, close } = await listen(createServer());
  await close();
  return port;
}

export async function startServer(options: Options) {
  const { pagesByDefault = process.env.GITEA_PAGES_BY_DEFAULT === '1' } = options;
  const { name, ...ids } = runAs();
  const folder = mkdtempSync(join(tmpdir(), 'headlock-gitea-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const proxy = pagesByDefault ? await startPagingProxy(url) : null;
  const publicUrl = proxy?.url ?? url;
  const file = join(folder, 'app.ini');
  writeFileSync(file, configuration(folder, name, port, publicUrl, options));
  if (ids.uid) for (const path of [folder, file]) chownSync(path, ids.uid, ids.gid);
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, USER: name, TZ: 'UTC', GITEA_WORK_DIR: folder };
  const gitea = (args: string[], options = {}) =>
    execa('gitea', ['--config', file, ...args], {
      cwd: folder,
      env,
      extendEnv: false,
      stdin: 'ignore',
      ...ids,
      ...options,
    });

  const password = randomBytes(16).toString('hex');
  let server: ReturnType<typeof gitea>;
  async function stop() {
    server?.kill('SIGKILL');
    await server;
    await proxy?.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  }

  try {
    await gitea(['migrate']);
    const account = ['--username', ADMIN, '--email', `${ADMIN}@example.invalid`, '--password', password];
    await gitea(['admin', 'user', 'create', '--admin', ...account, '--must-change-password=false']);
    server = gitea(['web'], { reject: false, all: true });
    await until('Gitea to answer', async () => {
      if (server.exitCode !== null) throw new Error(`Gitea exited: ${(await server).all}`);
      return (await fetch(`${url}/api/healthz`).catch(() => null))?.ok;
    });
    return { url, publicUrl, password, database: join(folder, 'gitea.db'), stop };
  } catch (error) {
    await stop();
    throw error.code === 'ENOENT' ? new Error('gitea is not on PATH. Run: source .ci/tools') : error;
  }
}
