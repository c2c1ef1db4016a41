import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { type Finished, runForOutput, runBounded } from './process.ts';
import { SYSTEM_PATH, type Workspace } from './workspace.ts';

// A process namespace also hides other processes' environments, and ends programs that left their group.
const OWN_PROCESSES = ['--pid', '--fork', '--kill-child', '--mount-proc'];

/** Ways to deny the network, strongest first. Systems allow different ones. */
const WRAPPERS: readonly (readonly [string, ...string[]])[] = [
  ['/usr/bin/unshare', '--map-current-user', '--net', ...OWN_PROCESSES, '--'],
  ['/usr/bin/unshare', '--map-root-user', '--net', '--'],
  ['/usr/bin/unshare', '--user', '--net', '--'],
  ['/usr/bin/unshare', '--net', '--'],
  ['/usr/bin/sandbox-exec', '-p', '(version 1)(allow default)(deny network*)'],
];

interface RunOptions {
  readonly cwd: string;
  /** Added to the clean environment. A `PATH` here replaces the system's folders. */
  readonly env?: Readonly<Record<string, string>>;
  readonly input?: string | Uint8Array;
}

export interface Confinement {
  /** `open` where the system offers no way to deny it. */
  readonly network: 'denied' | 'open';
  /** Runs a command with a clean environment and a new home folder, within the workspace's time and output limits. */
  readonly run: (command: readonly [string, ...string[]], options: RunOptions) => Promise<Finished>;
}

/** What shells and `unshare` exit with when they cannot run a program. */
const CANNOT_RUN: readonly (number | null)[] = [126, 127];
const NOT_STARTED: Finished = { ending: 'not-started', exitCode: null, stdout: Buffer.of(), stderr: Buffer.of() };

export async function confine(workspace: Workspace): Promise<Confinement> {
  const wrapper = await workingWrapper();
  // Only Node itself is put on the path, not the packages that are installed beside it.
  const nodeFolder = workspace.folder('node');
  symlinkSync(process.execPath, join(nodeFolder, 'node'));

  return {
    network: wrapper ? 'denied' : 'open',
    async run(command, { cwd, env = {}, input }) {
      const PATH = [nodeFolder, env.PATH ?? SYSTEM_PATH].join(delimiter);
      // A wrapper would turn a missing program into an exit code, which reads as the program's answer.
      if (!canFind(command[0], cwd, PATH)) return NOT_STARTED;
      const home = workspace.folder('home');
      const [program, ...args] = wrapper ? ([...wrapper, ...command] as const) : command;
      const clean = { HOME: home, TMPDIR: home, LANG: 'C.UTF-8', TZ: 'UTC', ...env, PATH };
      const finished = await runBounded(program, args, { ...workspace.limits, cwd, env: clean, input });
      return CANNOT_RUN.includes(finished.exitCode) ? NOT_STARTED : finished;
    },
  };
}

async function workingWrapper(): Promise<(typeof WRAPPERS)[number] | undefined> {
  for (const wrapper of WRAPPERS) {
    const [program, ...args] = wrapper;
    const output = await runForOutput(program, [...args, 'test', '-x', process.execPath], {
      env: { PATH: SYSTEM_PATH },
    });
    if (output !== null) return wrapper;
  }
  return undefined;
}

function canFind(program: string, cwd: string, path: string): boolean {
  const folders = program.includes('/') ? ['.'] : path.split(delimiter);
  return folders.some((folder) => existsSync(resolve(cwd, folder, program)));
}
