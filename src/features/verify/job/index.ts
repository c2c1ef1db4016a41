import { instantOf } from '../../../core/time.ts';
import { judge } from '../core/verification/judge.ts';
import type { VerifierOutput } from '../core/verification/outputs.ts';
import type { VerifyPolicy } from '../core/verification/policy.ts';
import type { Reason, Side, VerifyResult } from '../core/verification/result.ts';
import { confine } from '../../../system/confine.ts';
import { DEFAULT_LIMITS, type Limits, RefusedInput } from '../../../system/limits.ts';
import type { PinnedFile } from '../sandbox/pinned.ts';
import { refuseOversized, type InputSnapshot, type SnapshotSource, takeSnapshot } from '../sandbox/snapshot.ts';
import { type Workspace, withWorkspace } from '../../../system/workspace.ts';
import { pinInputs } from './pins.ts';
import { refuseTrustFromWithin, resolveSource, type VerifyRequest } from './request.ts';
import { type StepRunner, runSteps, StepFault } from './steps.ts';

/** One side, filled in as far as the work gets. */
interface Progress {
  readonly name: 'base' | 'head';
  readonly source: SnapshotSource;
  snapshot?: InputSnapshot;
  outputs: VerifierOutput[];
}

/** Throws HeadlockError for a wrong call, before anything is run. All else that goes wrong is a denial. */
export function verify(request: VerifyRequest): Promise<VerifyResult> {
  return withWorkspace({}, async (opened) => {
    const pins = await pinInputs(opened, request);
    const workspace = { ...opened, limits: limitsOf(pins.policy) };
    const begin = async (name: Progress['name']): Promise<Progress> => {
      return { name, source: await resolveSource(workspace, request[name], request.repo), outputs: [] };
    };
    const [base, head] = [await begin('base'), await begin('head')];
    for (const { source } of [base, head]) await refuseTrustFromWithin(workspace, request, source);

    const confinement = await confine(workspace);
    const obstacle = await examine(workspace, { pins, confinement, limits: workspace.limits }, base, head);
    const { verdict, reasons, ...judgement } = judge(pins.policy, {
      base: base.outputs,
      head: head.outputs,
      obstacle,
      hasTrust: pins.trust !== null,
      hasWitness: pins.witness !== null,
      secret: `${base.snapshot?.secret} ${head.snapshot?.secret}`,
    });
    return {
      version: 1,
      verdict,
      reasons,
      at: instantOf(Date.now()),
      profile: pins.policy.profile,
      policy: digestOf(pins.policyFile),
      verifier: digestOf(pins.verifier),
      trust: pins.trust && digestOf(pins.trust),
      witness: pins.witness && digestOf(pins.witness),
      keyPins: pins.keyPins,
      network: confinement.network,
      base: sideOf(base, request.base),
      head: sideOf(head, request.head),
      ...judgement,
    };
  });
}

/** Copies and checks both sides, and gives the first thing that stood in the way. */
async function examine(
  workspace: Workspace,
  runner: StepRunner,
  base: Progress,
  head: Progress,
): Promise<Reason | null> {
  const { policy, trust, witness, keyPins } = runner.pins;
  const trusted = { trust: trust?.path ?? '', 'key-pins': keyPins.join() };
  let side = head;
  try {
    for (side of [head, base]) await refuseOversized(workspace, side.source, policy);
    side = head;
    const copies = [
      takeSnapshot(workspace, head.source, policy),
      takeSnapshot(workspace, base.source, policy),
    ] as const;
    // Both at once, since git does most of the work. Neither may still be writing when the other is refused.
    await Promise.allSettled(copies);
    head.snapshot = await copies[0];
    if (head.snapshot.files === 0 && policy.path !== '.')
      throw new RefusedInput('empty', "There is no file under the policy's path.", 'Correct `path` in the policy.');
    side = base;
    base.snapshot = await copies[1];
    const [baseRoot, headRoot] = [base.snapshot.root, head.snapshot.root];
    // The head runs first, so that it is compared with a base that no step has written to.
    side = head;
    head.outputs = await runSteps(runner, {
      ...trusted,
      snapshot: headRoot,
      base: baseRoot,
      witness: witness?.path ?? '',
    });
    // The witness covers the head's receipts, which the base does not have yet.
    side = base;
    base.outputs = await runSteps(runner, { ...trusted, snapshot: baseRoot, base: baseRoot, witness: '' });
    return null;
  } catch (error) {
    if (!(error instanceof RefusedInput || error instanceof StepFault)) throw error;
    return { code: error.code, message: `On the ${side.name}: ${error.message}`, next: error.next };
  }
}

function limitsOf({ limits: { time, output, ...sizes } }: VerifyPolicy): Limits {
  const { timeMs, outputBytes } = DEFAULT_LIMITS;
  return { ...DEFAULT_LIMITS, ...sizes, timeMs: time ?? timeMs, outputBytes: output ?? outputBytes };
}

function digestOf({ sha256 }: PinnedFile): { sha256: string } {
  return { sha256 };
}

function sideOf({ source, snapshot, outputs }: Progress, label: string): Side {
  const origin =
    'folder' in source
      ? ({ kind: 'folder', label: null, commit: snapshot?.commit ?? null } as const)
      : ({ kind: 'revision', label, commit: source.commit } as const);
  return {
    ...origin,
    snapshot: snapshot ? publicPartOf(snapshot) : null,
    projections: outputs.flatMap(({ projection }) => projection ?? []),
  };
}

function publicPartOf({ sha256, projection, files, bytes }: InputSnapshot): Side['snapshot'] {
  return { sha256, projection, files, bytes };
}
