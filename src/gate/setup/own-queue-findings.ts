// `landing: queue` waits for every required check on branches of its own, and merges heads that are behind their base.
import * as z from 'zod';
import { InvalidDocument } from '../../core/document/problems.ts';
import { readYaml } from '../../core/document/yaml.ts';
import type { Check, Evidence } from '../../core/evidence/evidence.ts';
import { QUEUE_PREFIX } from '../../core/queue/branches.ts';
import { allOf, failed, type Outcome, passed, unknown } from '../../core/result.ts';
import { isCi } from '../../core/rules/checks/triggers.ts';
import type { Selector } from '../../core/rules/checks/selector.ts';
import { globs } from '../../core/text/glob.ts';
import { listOf } from '../../core/text/phrases.ts';
import type { Reader } from '../../forges/forge.ts';
import type { RepoSettings } from '../../forges/settings.ts';

const WORKFLOW_PATH = /^\.\w+\/workflows\/[^/]+\.ya?ml$/;
const BRANCHES = `${QUEUE_PREFIX}**`;

const Patterns = z.union([z.string().transform((pattern) => [pattern]), z.array(z.string())]).optional();
const Push = z.object({ branches: Patterns, 'branches-ignore': Patterns, tags: Patterns, 'tags-ignore': Patterns });
const Events = z
  .union([z.string().transform((event) => [event]), z.array(z.string())])
  .transform((events) => ({ push: events.includes('push') ? null : undefined }));
const Workflow = z.object({ name: z.string().optional(), on: z.union([Events, z.object({ push: Push.nullish() })]) });

export interface QueueSetup {
  /** `names` are its file's and its title. */
  readonly workflows: readonly { readonly names: readonly string[]; readonly runsOnQueue: boolean }[];
  /** The checks on the default branch's tip, which show what runs on a push. */
  readonly pushed: readonly Check[];
  readonly requiresUpToDate: boolean | null;
}

export async function fetchQueueSetup(reader: Reader, settings: RepoSettings, sample?: Evidence): Promise<QueueSetup> {
  const { repo } = reader.site;
  const tip = await reader.defaultTip(repo);
  const paths = ((await reader.listFiles?.(tip)) ?? []).filter((path) => WORKFLOW_PATH.test(path));
  const read = async (path: string): Promise<QueueSetup['workflows']> =>
    readWorkflow(path, (await reader.readFile(repo, path, tip)) ?? '', `${QUEUE_PREFIX}${settings.branch}/batch`);
  return {
    workflows: (await Promise.all(paths.map(read))).flat(),
    pushed: sample ? await reader.readCommitChecks(tip, sample.change, []) : [],
    requiresUpToDate: await settings.requiresUpToDate(),
  };
}

/** Empty for a file that is not a readable workflow. */
function readWorkflow(path: string, text: string, branch: string): QueueSetup['workflows'] {
  try {
    const { name, on } = readYaml(text, path).as(Workflow);
    const names = [path.slice(path.lastIndexOf('/') + 1), name ?? []].flat();
    return [{ names, runsOnQueue: on.push !== undefined && takesPushTo(branch, on.push ?? {}) }];
  } catch (error) {
    if (error instanceof InvalidDocument) return [];
    throw error;
  }
}

function takesPushTo(branch: string, push: z.infer<typeof Push>): boolean {
  if (push.branches) return globs(push.branches)(branch);
  if (push['branches-ignore']) return !globs(push['branches-ignore'])(branch);
  return !push.tags && !push['tags-ignore'];
}

/** `runs` are the checks of recent pull requests. With none `required`, any check of CI will do. */
export function assessOwnQueue(setup: QueueSetup, required: readonly Selector[], runs: readonly Check[]): Outcome {
  const awaited = required.length > 0 ? required : [{ label: 'CI', selects: (check: Check) => isCi(check, new Map()) }];
  return allOf([assessProtection(setup), ...awaited.map((selector) => assessCheck(setup, selector, runs))]);
}

function assessProtection({ requiresUpToDate }: QueueSetup): Outcome {
  if (requiresUpToDate)
    return failed(
      'queue-up-to-date',
      'The branch takes only pull requests that are up to date, so the queue could land just one of each batch.',
      'Turn that setting off, as the queue tests each merge itself. Or use "landing: update".',
    );
  return passed(
    requiresUpToDate === null
      ? 'This token cannot see whether the branch takes only pull requests that are up to date. It must not.'
      : 'The branch takes pull requests that are behind it.',
  );
}

function assessCheck({ workflows, pushed }: QueueSetup, { label, selects }: Selector, runs: readonly Check[]): Outcome {
  const seen = runs.filter(selects);
  const own = workflows.filter(({ names }) => seen.some(({ workflow }) => names.includes(workflow ?? '')));
  if (own.length === 0)
    return [...seen.filter(({ event }) => event === 'push'), ...pushed].some(selects)
      ? passed(`${label} runs on pushes. Its own settings must let that include ${BRANCHES}.`)
      : unknown(
          'queue-trigger-unseen',
          `Nothing shows that ${label} runs on a push, as it must on the queue's branches.`,
          `Make it run on every push to ${BRANCHES}.`,
        );
  if (!seen.map(asPushed).some(selects))
    return failed(
      'queue-check-event',
      `${label} is required from one event only, and the queue's branches get a run for a push.`,
      'Require it by its job\'s name, or with "*" in place of the event.',
    );
  if (own.some(({ runsOnQueue }) => runsOnQueue)) return passed(`${label} runs on ${BRANCHES}.`);
  return failed(
    'queue-trigger-missing',
    `${label} runs in ${listOf(own.map(({ names }) => names[0] ?? ''))}, which no push to ${BRANCHES} starts.`,
    `Add under "on": push: { branches: ["${BRANCHES}"] }`,
  );
}

/** On Gitea the event is part of the name. */
function asPushed(check: Check): Check {
  return { ...check, event: 'push', name: check.job ? check.name.replace(/\(\w+\)$/, '(push)') : check.name };
}
