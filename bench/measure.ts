import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { COMMAND, cleanEnvironment, scratchFile, scratchFolder } from '../test/support/cli.ts';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** A seeded source of numbers in [0, 1). */
export function randomFrom(seed) {
  let state = (seed % 2147483646) + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

export async function isInstalled(program) {
  return (await execa('sh', ['-c', 'command -v "$0"', program], { reject: false })).exitCode === 0;
}

/** The median wall time of a program in ms. An unexpected exit code stops the benchmark. */
export async function timeProgram(program, args, { env = {}, runs = 7, exitCodes = [0], ...options } = {}) {
  const settings = { env: cleanEnvironment(env), extendEnv: false, reject: false, ...options };
  const times = [];
  let last;
  for (let run = 0; run < runs; run++) {
    last = await execa(program, args, settings);
    if (!exitCodes.includes(last.exitCode))
      throw new Error(`${last.command} exited ${last.exitCode}\n${last.stdout}\n${last.stderr}`);
    times.push(last.durationMs);
  }
  return { ms: median(times), stdout: last.stdout };
}

export const timeBareNode = () => timeProgram(process.execPath, ['-e', '0'], { runs: 15 });

/** Code for a process's own peak memory. On Linux, maxRSS starts at the size of the buffers that its parent holds. */
const PEAK_KB =
  process.platform === 'linux'
    ? String.raw`/VmHWM:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status'))[1]`
    : 'process.resourceUsage().maxRSS';

/** A line of code for Node, and the highest peak of resident memory in MB among the processes that ran it. */
export function memoryProbe() {
  const peaks = join(scratchFolder(), 'peaks');
  const write = `fs.appendFileSync(${JSON.stringify(peaks)}, ${PEAK_KB} + ' ')`;
  const code = `process.on('exit', () => { const fs = process.getBuiltinModule('fs'); ${write}; });`;
  return {
    code,
    nodeArgs: ['--require', scratchFile('probe.cjs', code)],
    mb: () => Math.max(...readFileSync(peaks, 'utf8').split(' ').map(Number)) / 1024,
  };
}

/** Times the built command, and gives its peak resident memory in MB. */
export async function timeHeadlock(args, { command = COMMAND, ...options } = {}) {
  const probe = memoryProbe();
  const timed = await timeProgram(process.execPath, [...probe.nodeArgs, command, ...args], options);
  return { ...timed, mb: probe.mb() };
}

/** Prints rows of one shape as a Markdown table. */
export function printTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value) =>
    typeof value === 'number' ? String(Number(value.toFixed(value < 10 ? 2 : 0))) : (value ?? '');
  const line = (cells) => console.log(`| ${cells.join(' | ')} |`);
  line(columns);
  line(columns.map(() => '---'));
  for (const row of rows) line(columns.map((column) => cell(row[column])));
  console.log();
}
