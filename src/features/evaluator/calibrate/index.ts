import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sha256 } from '../../../core/digest.ts';
import type { ParsedYaml } from '../../../core/document/yaml.ts';
import { HeadlockError } from '../../../core/errors.ts';
import { confine } from '../../../system/confine.ts';
import { type Workspace, withWorkspace } from '../../../system/workspace.ts';
import { scopeOf } from '../transition/measure.ts';
import { makeDecoys } from './decoys.ts';
import { type Evaluator, readEvaluator } from './file.ts';
import { applyPatch, changesIn, readPatch } from './patch.ts';
import { runProbe, takeProbe } from './probe.ts';
import {
  type CandidateResult,
  type DefaultBranchResult,
  type EvaluatorReport,
  NOTICE,
  type CalibrationProblem,
  reasonsOf,
  resultOf,
  type Trial,
  UNTRIED,
} from './result.ts';
import { findDefaultBranch, freezeSource } from './source.ts';
import { type Bench, impliedScope, inCheckout, listFiles, tryCheckout } from './trial.ts';

export interface EvaluatorOptions {
  /** Also try lexical decoys made from the transition, as `decoys: true` does. */
  readonly decoys?: boolean | undefined;
  readonly onCandidate?: (id: string) => void;
}

/** Throws HeadlockError for a wrong file, before anything is run. What goes wrong with a candidate is its result. */
export async function calibrateEvaluator(
  path: string,
  document: ParsedYaml,
  options: EvaluatorOptions = {},
): Promise<EvaluatorReport> {
  const evaluator = await readEvaluator(path, document);
  const { folder, plan } = evaluator;
  const written = evaluator.candidates.map((each) => ({
    ...each,
    patch: readPatch(resolve(folder, each.patch), plan?.maxPatchBytes),
  }));

  return withWorkspace({}, async (workspace) => {
    const fixes = written.filter(({ expect }) => expect === 'accept').map(({ patch }) => patch);
    const { bench, unpatched } = await setUp(workspace, evaluator, fixes);
    const candidates: CandidateResult[] = [];
    for (const { id, expect, patch } of written) {
      options.onCandidate?.(id);
      candidates.push(resultOf({ id, expect, generated: false }, await tryPatch(bench, patch)));
    }
    if (options.decoys || evaluator.decoys) candidates.push(...(await tryDecoys(bench, options)));

    const reasons = reasonsOf(unpatched, candidates);
    return {
      version: 1,
      kind: 'evaluator',
      calibrated: reasons.length === 0,
      reasons,
      revision: bench.source.commit,
      plan: plan && { sha256: plan.sha256 },
      impliedScope: impliedScope(bench),
      probe: Object.fromEntries([...bench.probe.files].map(([name, { bytes }]) => [name, sha256(bytes)])),
      network: bench.confinement.network,
      unpatched,
      candidates,
      defaultBranch: evaluator.source.repo ? await tryDefaultBranch(bench, unpatched) : null,
      notice: NOTICE,
    };
  });
}

/** Takes the probe before any code has run, then runs it on the unpatched source. */
async function setUp(
  workspace: Workspace,
  evaluator: Evaluator,
  fixes: readonly (Buffer | CalibrationProblem)[],
): Promise<{ bench: Bench; unpatched: EvaluatorReport['unpatched'] }> {
  const source = await freezeSource(workspace, evaluator);
  const fixed = new Set<string>();
  for (const patch of fixes.filter((each) => Buffer.isBuffer(each))) {
    const changed = await inCheckout(workspace, source, (root) => applyPatch(workspace, root, patch));
    if (Array.isArray(changed)) for (const path of changed) fixed.add(path);
  }
  return inCheckout(workspace, source, async (root) => {
    const probe = takeProbe(evaluator.behaviour, [evaluator.folder, root]);
    const confinement = await confine({ ...workspace, limits: { ...workspace.limits, timeMs: probe.timeout } });
    const sourceFiles = new Set(await listFiles(workspace, root));
    const bench = { workspace, confinement, source, sourceFiles, fixed, probe, transition: evaluator.transition };
    return { bench, unpatched: await runProbe(probe, confinement, root) };
  });
}

async function tryPatch(bench: Bench, patch: Buffer | CalibrationProblem): Promise<Trial> {
  const refused = (problem: CalibrationProblem): Trial => ({ ...UNTRIED, static: 'reject', problem });
  if (!Buffer.isBuffer(patch)) return refused(patch);
  return inCheckout(bench.workspace, bench.source, async (root) => {
    const changed = await applyPatch(bench.workspace, root, patch);
    return Array.isArray(changed) ? tryCheckout(bench, root, changed) : refused(changed);
  });
}

async function tryDecoys(bench: Bench, { onCandidate }: EvaluatorOptions): Promise<CandidateResult[]> {
  const results: CandidateResult[] = [];
  for (const { id, path, text } of await makeDecoys(bench)) {
    onCandidate?.(id);
    const trial = await inCheckout(bench.workspace, bench.source, (root) => {
      writeFileSync(join(root, path), text);
      return tryCheckout(bench, root, [path]);
    });
    results.push(resultOf({ id, expect: 'reject', generated: true }, trial));
  }
  return results;
}

/** A task whose fix is already public proves little about whoever solves it. */
async function tryDefaultBranch(
  bench: Bench,
  unpatched: EvaluatorReport['unpatched'],
): Promise<DefaultBranchResult | null> {
  const { workspace, source, transition, fixed } = bench;
  const branch = await findDefaultBranch(workspace, source);
  if (!branch) return null;
  const tryTip = async (): Promise<Pick<Trial, 'static' | 'behaviour' | 'problem'>> => {
    if (branch.commit === source.commit) return { ...unpatched, static: 'reject' };
    // The branch has moved on in other ways too, which are not part of the task.
    const isOfTask = transition.paths ? scopeOf(transition.paths) : (path: string) => fixed.has(path);
    const changes = await changesIn(workspace, source.repository, [source.commit, branch.commit]);
    const changed = changes.map(({ path }) => path).filter(isOfTask);
    return inCheckout(workspace, branch, (root) => tryCheckout(bench, root, changed));
  };
  const tip = await tryTip().catch((error: unknown) => {
    if (!(error instanceof HeadlockError)) throw error;
    return { ...UNTRIED, problem: { code: 'branch-unreadable', message: error.message, next: error.next } };
  });
  const { static: byText, behaviour, problem } = tip;
  const containsFix = !problem && byText === behaviour ? behaviour === 'accept' : null;
  return { name: branch.name, commit: branch.commit, containsFix, static: byText, behaviour, problem };
}
