import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { HeadlockError } from '../../../core/errors.ts';
import { assessMeasurement, scoresOf } from '../core/rule/outcome.ts';
import type { Confinement } from '../../../system/confine.ts';
import { checkoutRevision, type Revision } from '../../../system/git.ts';
import { discard, type Workspace } from '../../../system/workspace.ts';
import { fileTooLarge, MAX_FILE_CHARACTERS } from '../transition/live-code.ts';
import { measure, type Transition } from '../transition/measure.ts';
import { belongsTo, type Probe, runProbe } from './probe.ts';
import { type Trial, UNTRIED } from './result.ts';
import { git } from './source.ts';

/** What every trial of one calibration shares. */
export interface Bench {
  readonly workspace: Workspace;
  readonly confinement: Confinement;
  readonly source: Revision;
  /** The paths of the frozen source. */
  readonly sourceFiles: ReadonlySet<string>;
  /** The paths that the candidates which are expected to be accepted change. */
  readonly fixed: ReadonlySet<string>;
  readonly transition: Transition;
  readonly probe: Probe;
}

export async function inCheckout<T>(
  workspace: Workspace,
  revision: Revision,
  work: (root: string) => Promise<T>,
): Promise<T> {
  const { root } = await checkoutRevision(workspace, revision);
  try {
    return await work(root);
  } finally {
    discard(root);
  }
}

export async function listFiles(workspace: Workspace, root: string): Promise<string[]> {
  return (await git(workspace, root, ['ls-files', '-z'])).split('\0').filter(Boolean);
}

export async function readFrozen({ workspace, source, sourceFiles }: Bench, path: string): Promise<string | null> {
  return sourceFiles.has(path)
    ? git(workspace, source.repository, ['cat-file', 'blob', `${source.commit}:${path}`])
    : null;
}

/** With only its own files in scope, a candidate could fix a copy of the bug and leave the bug. */
export function impliedScope({ transition, fixed, sourceFiles }: Bench): string[] {
  return transition.paths ? [] : [...fixed].filter((path) => sourceFiles.has(path));
}

/** Both channels on a changed checkout. The static one reads first, before any of its code has run. */
export async function tryCheckout(bench: Bench, root: string, changed: readonly string[]): Promise<Trial> {
  const byText = await judgeText(bench, root, changed);
  const byProbe = await runProbe(bench.probe, bench.confinement, root);
  const restored = changed.filter((path) => belongsTo(bench.probe, path));
  return { ...byText, ...byProbe, restored, problem: byText.problem ?? byProbe.problem };
}

async function judgeText(bench: Bench, root: string, changed: readonly string[]): Promise<Trial> {
  try {
    const measurement = await measure(bench.transition, {
      changed: [...changed, ...impliedScope(bench)],
      before: (path) => readFrozen(bench, path),
      after: async (path) => readCheckedOut(root, path),
      list: () => listFiles(bench.workspace, root),
    });
    const { status, message } = assessMeasurement(measurement);
    const transition = { ...scoresOf(measurement), message };
    return { ...UNTRIED, static: status === 'passed' ? 'accept' : 'reject', transition };
  } catch (error) {
    if (!(error instanceof HeadlockError)) throw error;
    return { ...UNTRIED, problem: { code: 'transition-unreadable', message: error.message, next: error.next } };
  }
}

function readCheckedOut(root: string, path: string): string | null {
  const file = join(root, path);
  const stats = existsSync(file) ? statSync(file) : null;
  if (!stats?.isFile()) return null;
  // No character takes more than four bytes.
  if (stats.size > 4 * MAX_FILE_CHARACTERS) throw fileTooLarge(path);
  return readFileSync(file, 'utf8');
}
