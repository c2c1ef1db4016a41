// The stand-ins keep no git objects. This puts git's own server in front of one, for the ledger's branch.
import { execFileSync, spawnSync } from 'node:child_process';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pullLedger } from '../../src/gate/ledger-branch/index.ts';
import { RECEIPT } from '../../src/gate/merge/records.ts';
import { openLedger } from '../../src/store/ledger/open.ts';
import { listen } from '../worlds/loopback.ts';
import { cleanEnvironment, scratchFolder } from './cli.ts';
import { KEYS, newRecords } from './merging.ts';

export const BRANCH = 'headlock/ledger';

/** `git.onPush` may answer a push with a status: `before` git takes it, or `after`. */
export async function withGit(forge) {
  const git = { root: scratchFolder(), onPush: () => ({}) };
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const { pathname, search } = new URL(request.url, forge.url);
    if (!pathname.includes('.git/')) {
      const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      return void request.pipe(forward(forge.url + request.url, { method, headers }, relay));
    }
    const input = await buffer(request);
    if (!headers.authorization) return void response.writeHead(401).end();
    const { before, after } = pathname.endsWith('/git-receive-pack') ? git.onPush() : {};
    if (before) return void response.writeHead(before).end();
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: git.root,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'writer',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: method,
      CONTENT_TYPE: headers['content-type'],
    };
    const { stdout } = spawnSync('git', ['http-backend'], { env, input });
    const end = stdout.indexOf('\r\n\r\n');
    const lines = stdout.subarray(0, end).toString().split('\r\n');
    const { Status = '200', ...fields } = Object.fromEntries(lines.map((line) => line.split(': ')));
    response.writeHead(after ?? Number.parseInt(Status, 10), fields).end(stdout.subarray(end + 4));
  });
  const { url, close } = await listen(server);
  if (forge.site) forge.site.url = url;
  return { ...forge, url, git, stop: () => close().then(forge.stop) };
}

/** Starts the branch as the docs say to. */
export function startLedgerBranch(forge, world) {
  const folder = join(forge.git.root, `${new URL(world.repoUrl).pathname}.git`);
  const options = { env: cleanEnvironment(), encoding: 'utf8', input: '' };
  const identity = ['-c', 'user.name=t', '-c', 'user.email=t@example.invalid'];
  const git = (...args) => execFileSync('git', [...identity, '--git-dir', folder, ...args], options).trim();
  execFileSync('git', ['init', '--quiet', '--bare', folder], options);
  git('update-ref', `refs/heads/${BRANCH}`, git('commit-tree', '-m', 'Start the ledger', git('mktree')));
  return { git, receipts: () => receiptsOnBranch(world) };
}

export async function receiptsOnBranch(world) {
  const env = { ...world.env, ...newRecords() };
  await pullLedger(world.repoUrl, { env, branch: BRANCH, keys: [KEYS.publicPem] });
  const ledger = await openLedger(env);
  return ledger.count(RECEIPT).finally(() => ledger.close());
}
