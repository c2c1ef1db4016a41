// Runs the built command again and again in one process, which saves starting Node and loading libraries each time.
// The bundle is one function, so each run has fresh module state.
import { Console } from 'node:console';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';

const bundle = fileURLToPath(new URL('../../dist/command.js', import.meta.url));
const command = runInThisContext(readFileSync(bundle, 'utf8'), bundle);

function capture(name, fd) {
  const stream = Object.assign(new PassThrough(), { fd });
  Object.defineProperty(process, name, { value: stream, configurable: true });
  const written = text(stream);
  return () => stream.end() && written;
}

process.on('message', ({ args, env, cwd }) => {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.argv = [process.execPath, bundle, ...args];
  process.exitCode = undefined;
  const [stdout, stderr] = [capture('stdout', 1), capture('stderr', 2)];
  globalThis.console = new Console(process.stdout, process.stderr);
  // A run ends when a process would: once nothing is left to wait for.
  process.channel.unref();
  process.once('beforeExit', async (exitCode) => {
    process.channel.ref();
    process.send({ exitCode, stdout: await stdout(), stderr: await stderr() });
  });
  command(createRequire(bundle), bundle);
});
