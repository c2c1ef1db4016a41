import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** PostgreSQL refuses to run as root. */
function serverUser() {
  const idOf = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return process.getuid() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : null;
}

export async function queryPostgres(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

/** A real PostgreSQL on loopback, from `initdb` and `pg_ctl` on PATH. Call `stop` when done. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'headlock-postgres-'));
  const data = join(folder, 'data');
  const password = randomBytes(12).toString('hex');
  const port = await freePort();
  const user = serverUser();
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    execa(program, ['-D', data, ...args], { ...user, cwd: folder, env: { PATH: process.env.PATH }, extendEnv: false });
  const control = (...args) => run('pg_ctl', '--wait', '--log', join(folder, 'log'), ...args);

  writeFileSync(join(folder, 'password'), password);
  await run('initdb', '-U', 'headlock', '--pwfile=password', '--auth=scram-sha-256', '-E', 'UTF8', '--no-sync');
  const settings = [`listen_addresses = '127.0.0.1'`, `port = ${port}`, `unix_socket_directories = ''`];
  appendFileSync(join(data, 'postgresql.conf'), settings.join('\n'));
  await control('start');

  const urlOf = (database) => `postgres://headlock:${password}@127.0.0.1:${port}/${database}`;
  let databases = 0;
  return {
    password,
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${++databases}`;
      await queryPostgres(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    /** Stops it as a crash would, runs `whileDown`, and starts it again on the same port. */
    async restart(whileDown = async () => {}) {
      await control('stop', '--mode=immediate');
      await whileDown().finally(() => control('start'));
    },
    async stop() {
      await control('stop', '--mode=immediate');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
