// The built server as a process, and the deliveries that a forge would send it.
import { createHmac, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { COMMAND, cleanEnvironment, scratchFolder } from '../support/cli.ts';
import { until } from '../worlds/gitea/wait.ts';

export { until };

export const SECRET = 'webhook-secret-of-the-tests';
export const LOGIN = 'login-token-of-the-tests';

export const policy = (
  mode = 'shadow',
  rules = '{ id: ci, checks: { require: [test] } }',
  grant = 'until: 2099-01-01',
) => `version: 1\nmode: ${mode}\nrules: [${rules}]\ngrants: [{ id: agents, method: squash, ${grant} }]\n`;

export const newLedger = () => join(scratchFolder(), 'ledger.db');

export const signatureOf = (body, secret = SECRET) =>
  `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;

/** The gate's statuses on the change's head, oldest first. */
export const gateStatuses = async (change) => (await change.statuses()).filter(({ context }) => context === 'headlock');

export const untilStatus = (change, state) =>
  until(`the status ${state} on ${change.url}`, async () => {
    const last = (await gateStatuses(change)).at(-1);
    return last?.state === state && last;
  });

/** The ids that a forge would put in its payloads, by each repository's URL. */
export const repoIds = new Map();

/** `wrapper` is a command that runs the server, such as in a namespace. */
export async function serve(env, args = [], { wrapper = [] } = {}) {
  const settings = { HEADLOCK_WEBHOOK_SECRET: SECRET, HEADLOCK_DASHBOARD_TOKEN: LOGIN, ...env };
  const [program, ...rest] = [...wrapper, process.execPath, COMMAND, 'serve', '--port', '0', ...args];
  const child = execa(program, rest, {
    cwd: scratchFolder(),
    env: cleanEnvironment(settings),
    extendEnv: false,
    reject: false,
    buffer: { stdout: false },
  });
  const log = [];
  createInterface({ input: child.stdout }).on('line', (line) => log.push(JSON.parse(line)));
  const { url } = await until('the server to listen', async () => {
    if (child.exitCode !== null) throw new Error(`The server exited: ${(await child).stderr}`);
    return log.find(({ msg }) => msg === 'listening');
  });
  const get = (path) => fetch(url + path, { headers: { authorization: `Bearer ${LOGIN}` } });

  async function post(forge, headers, body) {
    const response = await fetch(`${url}/webhooks/${forge}`, { method: 'POST', headers, body });
    return { status: response.status, text: await response.text() };
  }

  /** The sum of a metric's series whose labels hold the text. */
  async function metric(name, labels = '') {
    const lines = (await (await get('/metrics')).text()).split('\n');
    const series = lines.filter((line) => line.split(/[{ ]/)[0] === name && line.includes(labels));
    return series.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  }

  return {
    url,
    log,
    pid: child.pid,
    get,
    post,
    metric,
    /** Sends a GitHub event about the repository. */
    deliver(repoUrl, event, fields = {}, { id = randomUUID(), secret = SECRET, branch = 'main' } = {}) {
      const repository = { id: repoIds.get(repoUrl), html_url: repoUrl, default_branch: branch };
      const body = JSON.stringify({ ...fields, repository });
      const headers = { 'x-github-event': event, 'x-github-delivery': id };
      return post('github', { ...headers, 'x-hub-signature-256': signatureOf(body, secret) }, body);
    },
    idle: (lane = '') => until('the backlog to clear', async () => (await metric('headlock_backlog', lane)) === 0),
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return child.then(({ exitCode, stderr }) => ({ exitCode, stderr }));
    },
  };
}

export const pullEvent = ({ number, head }) => [
  'pull_request',
  { action: 'synchronize', pull_request: { number, head: { sha: head } } },
];

/** It claims success whatever happened: the server must read for itself. */
export const checkEvent = ({ head }) => ['check_run', { check_run: { head_sha: head, conclusion: 'success' } }];
