import { formatDuration } from '../../../core/time.ts';
import { readOutput, type Unreadable, type VerifierOutput } from '../core/verification/outputs.ts';
import { argumentsOf, type Placeholders, type VerifyStep } from '../core/verification/policy.ts';
import type { Confinement } from '../../../system/confine.ts';
import type { Limits } from '../../../system/limits.ts';
import { isUnchanged } from '../sandbox/pinned.ts';
import type { Finished } from '../../../system/process.ts';
import type { Pins } from './pins.ts';

const TRY_IT = 'Run the verifier on your own copy to see what it prints.';

type Fault = Exclude<Finished['ending'], 'exited'> | Unreadable | 'altered';

export interface StepRunner {
  readonly pins: Pins;
  readonly confinement: Confinement;
  readonly limits: Limits;
}

/** A step that gave no answer. It is never taken for a finding, nor for a pass. */
export class StepFault extends Error {
  readonly code: string;
  readonly next: string;

  constructor(fault: Fault, index: number, step: VerifyStep, limits: Limits) {
    const [what, next] = describe(fault, step, limits);
    super(`Step ${index + 1} ${what}.`);
    this.code = `verifier-${fault}`;
    this.next = next;
  }
}

/** Runs each step of the policy on one snapshot. */
export async function runSteps(runner: StepRunner, values: Placeholders): Promise<VerifierOutput[]> {
  const outputs: VerifierOutput[] = [];
  for (const [index, step] of runner.pins.policy.steps.entries()) {
    const output = await runStep(runner, step, values);
    if (typeof output === 'string') throw new StepFault(output, index, step, runner.limits);
    outputs.push(output);
  }
  return outputs;
}

async function runStep(
  { pins, confinement }: StepRunner,
  step: VerifyStep,
  values: Placeholders,
): Promise<VerifierOutput | Fault> {
  const { path } = pins.verifier;
  const program = /\.[cm]?js$/.test(path) ? (['node', path] as const) : ([path] as const);
  const { ending, exitCode, stdout, stderr } = await confinement.run([...program, ...argumentsOf(step, values)], {
    cwd: values.snapshot,
    env: { HEADLOCK_SNAPSHOT: values.snapshot },
  });
  if (ending !== 'exited') return ending;
  for (const file of [pins.verifier, pins.trust, pins.witness])
    if (file && !(await isUnchanged(file))) return 'altered';
  // Each copy has a path of its own, which must not make base and head look different.
  const text = (bytes: Buffer): string => bytes.toString().replaceAll(values.snapshot, '.');
  return readOutput(step, { exitCode, stdout: text(stdout), stderr: text(stderr) });
}

function describe(fault: Fault, step: VerifyStep, { timeMs, outputBytes }: Limits): [what: string, next: string] {
  switch (fault) {
    case 'timed-out':
      return [`ran for more than ${formatDuration(timeMs)}, and was ended`, 'If it needs longer, raise limits.time.'];
    case 'flooded':
      return [`printed more than ${outputBytes} bytes, and was ended`, 'If it needs more, raise limits.output.'];
    case 'signalled':
      return ['was ended by a signal', TRY_IT];
    case 'not-started':
      return [
        'could not start the verifier, or a program that it calls',
        'Check its #! line and line endings. Only Node and the programs in /usr/local/bin, /usr/bin and /bin are on its path.',
      ];
    case 'garbage':
      return [`did not print a complete, valid ${step.output} report`, TRY_IT];
    case 'crashed':
      return ['exited with an error code, but reported no failure', TRY_IT];
    case 'altered':
      return ['changed the verifier, the trust file or the witness file', 'Use a verifier that leaves them alone.'];
  }
}
