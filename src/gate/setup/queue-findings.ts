// A queue waits for every required check on a commit of its own making, and times out on one that never starts there.
import * as z from 'zod';
import { InvalidDocument } from '../../core/document/problems.ts';
import { readYaml } from '../../core/document/yaml.ts';
import type { Check } from '../../core/evidence/evidence.ts';
import { allOf, failed, type Outcome, passed, skipped, unknown } from '../../core/result.ts';
import { GATE_STATUS, type Selector } from '../../core/rules/checks/selector.ts';
import { listOf } from '../../core/text/phrases.ts';
import type { MergeQueue, WorkflowFile } from '../../forges/settings.ts';

const TRIGGER = 'merge_group';

const Use = z.object({ uses: z.unknown().optional(), run: z.unknown().optional() });
const Workflow = z.object({
  on: z.union([z.string(), z.array(z.string()), z.record(z.string(), z.unknown()).transform(Object.keys)]),
  jobs: z.record(z.string(), Use.extend({ steps: z.array(Use).default([]) })),
});

interface Reading {
  readonly name: string;
  readonly isTriggered: boolean;
  readonly runsGate: boolean;
}

/** Empty for a file that is not a readable workflow. */
function readWorkflow({ name, text }: WorkflowFile): Reading | [] {
  try {
    const { on, jobs } = readYaml(text ?? '', name).as(Workflow);
    const commands = Object.values(jobs).flatMap(({ uses, steps }) => [
      uses,
      ...steps.flatMap((step) => [step.uses, step.run]),
    ]);
    const runsGate = commands.some((each) => typeof each === 'string' && each.toLowerCase().includes(GATE_STATUS));
    return { name, isTriggered: [on].flat().includes(TRIGGER), runsGate };
  } catch (error) {
    if (error instanceof InvalidDocument) return [];
    throw error;
  }
}

/** `runs` are the checks of recent pull requests, which show the workflow behind each of the `required` ones. */
export function assessQueue(queue: MergeQueue | null, required: readonly Selector[], runs: readonly Check[]): Outcome {
  if (queue === null) return skipped('The branch has no merge queue.');
  if (queue.kind === 'train') {
    return runs.some(({ event }) => event === 'merge_request_event')
      ? passed('Merge request pipelines run, as the train needs.')
      : unknown(
          'queue-trigger-unseen',
          'The branch has a merge train, and no recent pull request shows a merge request pipeline.',
          'Add a rule for $CI_PIPELINE_SOURCE == "merge_request_event" to the pipeline.',
        );
  }
  const workflows = queue.workflows.flatMap(readWorkflow);
  const ofChecks = required.map(({ label, selects }) => {
    const sources = new Set(runs.filter(selects).map(({ workflow }) => workflow));
    return assessTrigger(
      label,
      workflows.filter(({ name }) => sources.has(name)),
    );
  });
  const gates = workflows.filter(({ runsGate }) => runsGate);
  return allOf([assessTrigger('Headlock', gates), ...ofChecks]);
}

function assessTrigger(what: string, workflows: readonly Reading[]): Outcome {
  if (workflows.some(({ isTriggered }) => isTriggered)) return passed(`${what} runs on ${TRIGGER}.`);
  const names = listOf(workflows.map(({ name }) => name));
  return workflows.length > 0
    ? failed(
        'queue-trigger-missing',
        `${what} runs in ${names}, with no ${TRIGGER} trigger, so the merge queue would wait for it in vain.`,
        `Add ${TRIGGER} under "on".`,
      )
    : unknown(
        'queue-trigger-unseen',
        `No workflow is known to run ${what}, so nothing shows that it answers the merge queue.`,
        `Check that its workflow, app or server receives the ${TRIGGER} event.`,
      );
}
