import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, normalize } from 'node:path';
import { HeadlockError } from '../../../core/errors.ts';
import { truncated } from '../../../core/text/phrases.ts';
import { formatDuration } from '../../../core/time.ts';
import type { Confinement } from '../../../system/confine.ts';
import { Budget, DEFAULT_LIMITS } from '../../../system/limits.ts';
import type { Finished } from '../../../system/process.ts';
import { SYSTEM_PATH } from '../../../system/workspace.ts';
import type { Behaviour } from './file.ts';
import type { Observation, CalibrationProblem, Trial } from './result.ts';

const PROBE_LIMITS = { ...DEFAULT_LIMITS, files: 5000, bytes: 64 * 1024 ** 2 };
const INLINE_SCRIPT = /^(-[a-z]*[ce]|--eval)$/;

/** Held in memory from before any candidate runs, where none can reach it. */
export interface Probe extends Omit<Behaviour, 'files'> {
  /** The files and folders that are put into each checkout. */
  readonly roots: readonly string[];
  readonly files: ReadonlyMap<string, { readonly bytes: Buffer; readonly mode: number }>;
}

/** Takes the first file that the command names, and `files`, each from the first of the folders that has it. */
export function takeProbe({ files: listed, ...behaviour }: Behaviour, folders: readonly string[]): Probe {
  const isFile = (path: string): boolean => attempt(() => statSync(path).isFile());
  // An empty list says that a file which the command names is under test, and not part of the probe.
  const script = (listed?.length === 0 ? [] : behaviour.run)
    .filter((word, index) => index > 0 || word.includes('/'))
    .map((word) => normalize(word))
    .find((word) => !isAbsolute(word) && folders.some((folder) => isFile(join(folder, word))));
  const isOutOfReach = behaviour.run.some(
    (word, index) => INLINE_SCRIPT.test(word) || (index > 0 && isAbsolute(word) && isFile(word)),
  );
  if (script?.startsWith('../') || (script === undefined && listed === undefined && !isOutOfReach))
    throw new HeadlockError(
      `"${behaviour.run.join(' ')}" names no file next to the calibration file or in the source.`,
      'Check the path. If the command finds its own files, list them in behaviour.files, so that no candidate can alter them.',
    );

  const roots = [...new Set([...(script === undefined ? [] : [script]), ...(listed ?? [])])];
  const files = new Map<string, { bytes: Buffer; mode: number }>();
  const budget = new Budget(PROBE_LIMITS);
  const take = (folder: string, path: string): void => {
    budget.addEntry(path.split('/').length);
    const stats = statSync(join(folder, path));
    if (stats.isDirectory()) for (const name of readdirSync(join(folder, path))) take(folder, `${path}/${name}`);
    if (!stats.isFile()) return;
    budget.addBytes(stats.size);
    files.set(path, { bytes: readFileSync(join(folder, path)), mode: stats.mode });
  };
  for (const root of roots) {
    const folder = folders.find((each) => attempt(() => Boolean(statSync(join(each, root)))));
    if (folder === undefined)
      throw new HeadlockError(
        `The probe's file ${root} is neither next to the calibration file nor in the source.`,
        'Correct behaviour.files.',
      );
    take(folder, root);
  }
  return { ...behaviour, roots, files };
}

export function belongsTo({ roots }: Probe, path: string): boolean {
  return roots.some((root) => path === root || path.startsWith(`${root}/`));
}

/** Puts the probe into a checkout, over whatever a candidate left there, and makes each observation. */
export async function runProbe(
  probe: Probe,
  confinement: Confinement,
  root: string,
): Promise<Pick<Trial, 'behaviour' | 'observations' | 'problem'>> {
  const observations: Observation[] = [];
  if (!attempt(() => install(probe, root))) return { behaviour: null, observations, problem: ALTERED };
  // A relative entry would let a candidate supply the interpreter.
  const PATH = [...(process.env.PATH ?? '').split(delimiter).filter(isAbsolute), SYSTEM_PATH].join(delimiter);
  for (const { name, args, expect: expected = null } of probe.matrix) {
    const finished = await confinement.run([...probe.run, ...args], { cwd: root, env: { PATH } });
    const problem = faultOf(finished, probe) ?? (attempt(() => isIntact(probe, root)) ? null : ALTERED);
    if (problem) return { behaviour: null, observations, problem };
    const printed = finished.stdout.toString().trim();
    const lastWords = (finished.stderr.toString().trim() || printed).split('\n').at(-1);
    const observed =
      finished.exitCode === 0 ? printed : `exit ${finished.exitCode}${lastWords ? `: ${lastWords}` : ''}`;
    const met = finished.exitCode === 0 && (expected === null || printed === expected);
    observations.push({ name, expected, observed: truncated(observed.replaceAll(root, '.'), 200), met });
  }
  return { behaviour: observations.every(({ met }) => met) ? 'accept' : 'reject', observations, problem: null };
}

function install({ roots, files }: Probe, root: string): true {
  for (const path of roots) rmSync(join(root, path), { recursive: true, force: true });
  for (const [path, { bytes, mode }] of files) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), bytes);
    chmodSync(join(root, path), mode);
  }
  return true;
}

function isIntact({ files }: Probe, root: string): boolean {
  return [...files].every(([path, { bytes }]) => {
    const stats = lstatSync(join(root, path));
    return stats.isFile() && stats.size === bytes.length && readFileSync(join(root, path)).equals(bytes);
  });
}

function attempt(work: () => boolean): boolean {
  try {
    return work();
  } catch {
    return false;
  }
}

const ALTERED: CalibrationProblem = {
  code: 'probe-altered',
  message: "The probe's files were changed while it ran, or could not be put in place.",
  next: 'Use a candidate and a probe that leave them alone.',
};

/** A run that gave no answer. It is never taken for a rejection. */
function faultOf({ ending: fault }: Finished, { run, timeout }: Probe): CalibrationProblem | null {
  if (fault === 'exited') return null;
  const [what, next] = {
    'timed-out': [
      `ran for more than ${formatDuration(timeout)}, and was ended`,
      'If it needs longer, raise behaviour.timeout.',
    ],
    flooded: [`printed more than ${DEFAULT_LIMITS.outputBytes} bytes, and was ended`, 'Make it print less.'],
    signalled: ['was ended by a signal', 'Run it on your own copy to see why.'],
    'not-started': [`could not start ${run[0]}, or a program that it calls`, 'Check PATH, and its #! line.'],
  }[fault] as [string, string];
  return { code: `probe-${fault}`, message: `The probe ${what}.`, next };
}
