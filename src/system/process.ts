import { spawn } from 'node:child_process';
import { onExit } from 'signal-exit';

interface ProcessOptions {
  readonly cwd?: string;
  /** The whole environment: nothing is inherited. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly timeMs: number;
  readonly outputBytes: number;
  readonly input?: string | Uint8Array;
}

type NoExit = 'signalled' | 'timed-out' | 'flooded' | 'not-started';

export type Finished = { readonly stdout: Buffer; readonly stderr: Buffer } & (
  | { readonly ending: 'exited'; readonly exitCode: number }
  | { readonly ending: NoExit; readonly exitCode: null }
);

const QUICK_QUESTION = { timeMs: 10_000, outputBytes: 64 * 1024 * 1024 };

/** The output of a short-running program, or null if it fails. */
export async function runForOutput(
  program: string,
  args: readonly string[],
  options: Pick<ProcessOptions, 'cwd' | 'env'>,
): Promise<string | null> {
  const { exitCode, stdout } = await runBounded(program, args, { ...QUICK_QUESTION, ...options });
  return exitCode === 0 ? stdout.toString() : null;
}

/** Runs a program in a process group of its own, and ends the whole group however the program ends. */
export function runBounded(program: string, args: readonly string[], options: ProcessOptions): Promise<Finished> {
  const child = spawn(program, args, { cwd: options.cwd, env: options.env, detached: true });
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let received = 0;
  let cutShort: NoExit | null = null;

  const killGroup = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // The group has already gone.
    }
  };
  const stop = (ending: NoExit): void => {
    cutShort ??= ending;
    killGroup();
    // A process that left the group could hold the pipes open for ever.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const timer = setTimeout(() => stop('timed-out'), options.timeMs);
  const release = onExit(killGroup);

  for (const stream of ['stdout', 'stderr'] as const)
    child[stream].on('data', (chunk: Buffer) => {
      received += chunk.length;
      if (received > options.outputBytes) stop('flooded');
      else output[stream].push(chunk);
    });
  // A program need not read its input.
  child.stdin.on('error', () => {}).end(options.input);
  child.on('error', () => stop('not-started')).on('exit', killGroup);

  return new Promise((resolve) => {
    child.on('close', (code) => {
      clearTimeout(timer);
      release();
      const printed = { stdout: Buffer.concat(output.stdout), stderr: Buffer.concat(output.stderr) };
      if (cutShort || code === null) resolve({ ending: cutShort ?? 'signalled', exitCode: null, ...printed });
      else resolve({ ending: 'exited', exitCode: code, ...printed });
    });
  });
}
