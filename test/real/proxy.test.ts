// TLS through a CONNECT proxy, all on loopback. It needs openssl for the certificate.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { branchesOf, mergedFrom } from '../contract/branches.ts';
import { headlock, scratchFolder } from '../support/cli.ts';
import { CI, readyChange, worldWith } from '../support/judging.ts';
import { startGitHub } from '../worlds/github/index.ts';
import { startGitLab } from '../worlds/gitlab/index.ts';
import { listen } from '../worlds/loopback.ts';

function splice(socket, port) {
  const upstream = connect(port, '127.0.0.1');
  for (const side of [socket, upstream])
    side.on('error', () => {}).on('close', () => [socket, upstream].forEach((each) => each.destroy()));
  socket.pipe(upstream).pipe(socket);
}

/** Puts TLS and a proxy in front of a forge, and stops all three after the test. */
async function behindProxy(forge) {
  const cwd = scratchFolder();
  await execa({
    cwd,
  })`openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=forge -addext subjectAltName=IP:127.0.0.1,DNS:localhost`;
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(cwd, name)));
  const front = createTlsServer({ key, cert }, (socket) => splice(socket, Number(new URL(forge.url).port)));
  await new Promise((resolve) => front.listen(0, '127.0.0.1', resolve));
  const { port } = front.address();

  const [tunnels, agents] = [[], []];
  const proxy = await listen(
    createServer().on('connect', (request, socket) => {
      tunnels.push(`${request.url} ${request.headers.authorization}`);
      agents.push(request.headers['user-agent']);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(socket, port);
    }),
  );
  onTestFinished(async () => {
    front.close();
    await Promise.all([proxy.close(), forge.stop()]);
  });

  return { port, tunnels, agents, env: { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: join(cwd, 'cert.pem') } };
}

test('https goes through HTTPS_PROXY, which sees no token; NO_PROXY and certificates are honoured', async () => {
  const forge = await startGitHub();
  const world = await worldWith(forge, [CI]);
  const change = await readyChange(world);
  const { port, tunnels, env: network } = await behindProxy(forge);
  const url = change.url.replace(forge.url, `https://localhost:${port}`);
  const env = { ...world.env, ...network, GH_HOST: `localhost:${port}` };
  expect(await headlock(['check', url], { env })).toMatchObject({ exitCode: 0 });
  expect(await headlock(['check', url], { env: { ...env, NO_PROXY: 'localhost' } })).toMatchObject({ exitCode: 0 });
  expect(tunnels).toEqual([`localhost:${port} undefined`]);
  expect(await headlock(['check', url], { env: { ...env, NODE_EXTRA_CA_CERTS: '' } })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('self-signed'),
  });
});

test("git's push for a deletion takes the same proxy and certificates", async () => {
  const forge = await startGitLab();
  const world = await forge.world();
  await mergedFrom(world, 'done');
  const { port, agents, env: network } = await behindProxy(forge);
  const url = world.repoUrl.replace(forge.url, `https://localhost:${port}`);
  const env = { ...world.writerEnv, ...network, GITLAB_HOST: `https://localhost:${port}` };
  expect((await branchesOf(url, env, '--delete')).named.done.deletion).toMatchObject({ result: 'deleted' });
  expect(agents.filter((agent) => agent?.startsWith('git/'))).toHaveLength(1);
});
