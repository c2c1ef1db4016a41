import * as z from 'zod';
import { HeadlockError } from '../core/errors.ts';
import { POLICY_PATH } from '../core/policy/source.ts';
import { policyNameIn } from '../gate/policy/find.ts';
import type { Environment } from '../forges/site.ts';
import { judge } from '../gate/check/run.ts';
import { lintFile, lintText } from '../gate/policy/lint.ts';
import { isEvidencePath } from '../gate/target.ts';
import { AuditAnswer, auditAnswer, DecisionAnswer, decisionAnswer, LintAnswer, lintAnswer } from './answers.ts';
import { fileWithin } from './paths.ts';

/** Clients commonly give up on a call after a minute. */
const DEFAULT_WAIT_SECONDS = 45;
const MAX_WAIT_SECONDS = 1800;
const MAX_RATE_LIMIT_PAUSE_MS = 15_000;

export interface Call {
  /** Tokens and hosts come from here alone: no argument can name or redirect one. */
  readonly env: Environment;
  readonly cwd: string;
  readonly signal: AbortSignal;
}

export interface Tool<Input = unknown> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  readonly output: z.ZodType;
  readonly readsForge: boolean;
  run(input: Input, call: Call): Promise<Record<string, unknown>>;
}

const Name = z.string().min(1).max(2000);
const PullRequest = z.union([Name, z.int().positive()]).optional();
const LIVE_PULL_REQUEST = "A pull or merge request's URL, or its number in this clone. Default: the current branch's.";

const defineTool = <Input>(tool: Tool<Input>): Tool<Input> => tool;

function targetOf(change: string | number | undefined, cwd: string): string | undefined {
  const target = change?.toString();
  return target !== undefined && isEvidencePath(target) ? fileWithin(cwd, target) : target;
}

export const TOOLS: readonly Tool[] = [
  defineTool({
    name: 'check_change',
    title: 'Check a pull request',
    description:
      "Says whether a pull or merge request may merge under its repository's policy: allow, wait (evidence can still arrive) or hold (something must change, or cannot be read). Each result gives a reason and a next step, the most severe first.",
    input: z.strictObject({ change: PullRequest.describe(`${LIVE_PULL_REQUEST} Or the path of saved evidence.`) }),
    output: DecisionAnswer,
    readsForge: true,
    run: async ({ change }, call) => decisionAnswer((await judge(targetOf(change, call.cwd), call)).decision),
  }),
  defineTool({
    name: 'wait_for_verdict',
    title: 'Wait for a verdict',
    description:
      'Like check_change, but reads again until the verdict is allow or hold. If the time runs out first, the verdict is still wait: call it again.',
    input: z.strictObject({
      change: PullRequest.describe(LIVE_PULL_REQUEST),
      timeoutSeconds: z.number().min(0).max(MAX_WAIT_SECONDS).default(DEFAULT_WAIT_SECONDS),
    }),
    output: DecisionAnswer,
    readsForge: true,
    async run({ change, timeoutSeconds }, call) {
      const options = { ...call, wait: true, timeoutMs: timeoutSeconds * 1000 };
      return decisionAnswer((await judge(targetOf(change, call.cwd), options)).decision);
    },
  }),
  defineTool({
    name: 'audit_merges',
    title: 'Audit past merges',
    description:
      'Checks each past merge of a repository against the evidence at the time of the merge: clean, premature or unknown. It records nothing.',
    input: z.strictObject({
      repository: Name.optional().describe("The repository's URL. Default: this clone's."),
      since: Name.optional().describe('A duration such as 7d, or a day such as 2027-01-31. Default: 30d.'),
      offline: z
        .boolean()
        .default(false)
        .describe('Report what `headlock audit` has recorded, with no request to the forge.'),
    }),
    output: AuditAnswer,
    readsForge: true,
    async run({ repository, ...options }, call) {
      const { auditUnrecorded } = await import('../audit/unrecorded.ts');
      const targets = repository === undefined ? [] : [repository];
      return auditAnswer(await auditUnrecorded(targets, { ...options, ...call, timeoutMs: MAX_RATE_LIMIT_PAUSE_MS }));
    },
  }),
  defineTool({
    name: 'lint_policy',
    title: 'Lint a policy',
    description:
      'Finds every mistake in a Headlock policy, a base policy or a Gemara artifact, with its line and a fix.',
    input: z.strictObject({
      path: Name.optional().describe(`A file in the server's folder. Default: ${POLICY_PATH}.`),
      text: z.string().optional().describe('The YAML itself, in place of a path.'),
    }),
    output: LintAnswer,
    readsForge: false,
    async run({ path, text }, { cwd }) {
      if (path !== undefined && text !== undefined)
        throw new HeadlockError('"path" cannot be used with "text".', 'Leave one of them out.');
      return lintAnswer(
        await (text === undefined
          ? lintFile(fileWithin(cwd, path ?? policyNameIn(cwd)))
          : lintText(text, 'policy.yml')),
      );
    },
  }),
];
