import { fork } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const COMMAND = join(ROOT, 'dist/headlock.cjs');

let scratchRoot: string | undefined;

export function removeScratch() {
  if (scratchRoot) rmSync(scratchRoot, { recursive: true, force: true });
  scratchRoot = undefined;
}

/** A new empty folder. */
export function scratchFolder() {
  scratchRoot ??= mkdtempSync(join(tmpdir(), 'headlock-test-'));
  return mkdtempSync(join(scratchRoot, 'scratch-'));
}

export function scratchFile(name, content) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** No token, proxy or state of the person who runs the tests reaches the product. */
export const cleanEnvironment = (env = {}) => ({ PATH: process.env.PATH, HOME: scratchFolder(), ...env });

/** The quick tests turn this on. Benchmarks and tests on real servers start a process for each command. */
export const hosting = { isOn: false };

/** The servers use signals and standard input, and a claim to merge lasts as long as the process that made it. */
const NEED_A_PROCESS = ['serve', 'mcp', 'merge', 'sweep'];

/** Runs the built command. `json` parses its output. */
export async function headlock(args, { env = {}, cwd = scratchFolder(), ...options } = {}) {
  const needsOwnProcess = !hosting.isOn || Object.keys(options).length > 0 || NEED_A_PROCESS.includes(args[0]);
  const call = { cwd, env: cleanEnvironment(env) };
  const { exitCode, stdout, stderr } = needsOwnProcess
    ? await execa(process.execPath, [COMMAND, ...args], { ...call, extendEnv: false, reject: false, ...options })
    : await runInHost({ ...call, args });
  return { exitCode, stdout, stderr, json: () => JSON.parse(stdout) };
}

const idleHosts = [];

/** Commands that overlap get a host each, so a race is still one between processes. */
async function runInHost(call) {
  const host = idleHosts.pop() ?? fork(join(ROOT, 'test/support/command-host.js'), { execArgv: [], env: {} });
  host.channel.ref();
  const { exitCode, stdout, stderr } = await new Promise((resolve, reject) => {
    host.removeAllListeners('exit').once('exit', () => reject(new Error(`Crashed: headlock ${call.args.join(' ')}`)));
    host.once('message', resolve).send(call);
  });
  host.unref();
  host.channel.unref();
  idleHosts.push(host);
  return { exitCode, stdout: stdout.replace(/\n$/, ''), stderr: stderr.replace(/\n$/, '') };
}
