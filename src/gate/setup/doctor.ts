import type { Check, Evidence } from '../../core/evidence/evidence.ts';
import type { Part } from '../../core/evidence/part.ts';
import { given } from '../../core/evidence/parts.ts';
import type { Needs } from '../../core/policy/needs.ts';
import type { Policy, PolicyIdentity } from '../../core/policy/policy.ts';
import { type Outcome, passed, type Result, unknown, unseen, mostSevereFirst } from '../../core/result.ts';
import { forgeSelectors } from '../../core/rules/checks/selector.ts';
import { instantOf } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { ListedChange, MergeQueue, RepoSettings } from '../../forges/settings.ts';
import { forgeOf } from '../../forges/table.ts';
import { expectValid, loadPolicy, readPolicyFile } from '../policy/load.ts';
import { assessGate, assessGateSource, assessProtection, assessReader, assessWriter } from './access-findings.ts';
import { assessGateBase } from './base-findings.ts';
import { assessOwnQueue, fetchQueueSetup } from './own-queue-findings.ts';
import {
  alwaysRequired,
  assessAccess,
  assessGrants,
  assessPolicy,
  assessPublishing,
  assessRequiredChecks,
} from './policy-findings.ts';
import { assessQueue } from './queue-findings.ts';
import { openRepository, readOwnPolicy, readSamples, type SetupOptions } from './repository.ts';

const SAMPLE = { open: 2, merged: 3 };

const NO_CHANGES = unknown('no-changes', 'There is no open or merged pull request to try this on.', 'Open one first.');
const NO_POLICY = unknown('policy-unusable', 'This depends on the policy, which cannot be used.', 'Fix it first.');

export interface DoctorOptions extends SetupOptions {
  /** The path of a local policy to examine in place of the repository's. */
  readonly policy?: string;
}

export interface Diagnosis {
  readonly version: 1;
  readonly repo: string;
  readonly branch: string;
  readonly policy: PolicyIdentity;
  /** False if any result is failed or unknown. */
  readonly sound: boolean;
  /** The most severe first. */
  readonly results: readonly Result[];
}

/** Reports what would let merges bypass the gate, or leave it stuck. It writes nothing to the forge. */
export async function diagnose(target: string | undefined, options: DoctorOptions = {}): Promise<Diagnosis> {
  const local = options.policy === undefined ? undefined : await readPolicyFile(options.policy);
  if (local) expectValid(await loadPolicy(local));
  const repository = await openRepository(target, options);
  const { settings, reader } = repository;
  const { branch } = settings;
  const { repo } = reader.site;
  const { setup } = forgeOf(reader.site);
  const loading = (async (): Promise<Policy> => loadPolicy(local ?? (await readOwnPolicy(repository)), reader))();
  const needs = loading.then((loaded) => withChecks(loaded.needs));
  const [policy, protection, rules, queue, samples, gateBase, readToken, writer] = await Promise.all([
    loading,
    observe(() => settings.protection()),
    observe(() => settings.rules()),
    observe(() => settings.queue()),
    readSamples(repository, recentChanges(settings), needs),
    assessGateBase(repository),
    assessReader(repository),
    loading.then((loaded) => (loaded.faults.length > 0 ? NO_POLICY : assessWriter(repository, loaded))),
  ]);

  const withPolicy = (assess: () => Outcome): Outcome => (policy.faults.length > 0 ? NO_POLICY : assess());
  const withRules = seeing("the branch's rules", rules);
  const withProtection = seeing("the branch's protection", protection);
  const withChanges = (assess: (changes: Evidence[]) => Outcome): Outcome =>
    seeing(
      'the recent pull requests',
      samples,
    )((all) => (all.length > 0 ? assess(all.map((s) => s.evidence)) : NO_CHANGES));
  const withRuns = (assess: (runs: Check[]) => Outcome): Outcome => withChanges((changes) => onRuns(changes, assess));
  const withRequired = (assess: typeof assessRequiredChecks): Outcome =>
    withPolicy(() =>
      withRules(({ checks }) =>
        withRuns((runs) => assess([...alwaysRequired(policy), ...forgeSelectors(checks, runs, branch)], runs)),
      ),
    );

  const [sample] = samples.observed ? samples.value : [];
  const ownQueue =
    policy.landing === 'queue' ? await observe(() => fetchQueueSetup(reader, settings, sample?.evidence)) : null;
  function assessLanding(forgeQueue: MergeQueue | null): Outcome {
    if (forgeQueue) return withRequired((required, runs) => assessQueue(forgeQueue, required, runs));
    if (!ownQueue) return assessQueue(null, [], []);
    const withSetup = seeing("the set-up of Headlock's queue", ownQueue);
    return withSetup((seen) => withRequired((required, runs) => assessOwnQueue(seen, required, runs)));
  }

  const outcomes: Record<string, Outcome> = {
    policy: assessPolicy(policy),
    gate: withProtection((seen) => assessGate(seen, branch, setup)),
    'gate-source': withRules(({ checks }) => assessGateSource(checks, setup)),
    'gate-base': gateBase,
    publishing: withRuns(assessPublishing),
    protection: withProtection((seen) => assessProtection(seen, branch)),
    checks: withRequired(assessRequiredChecks),
    queue: seeing('the merge queue', queue)(assessLanding),
    access: withPolicy(() => withChanges((changes) => assessAccess(policy, changes))),
    reader: readToken,
    writer,
    grants: withPolicy(() => assessGrants(policy, instantOf(Date.now()))),
  };
  const results = mostSevereFirst(Object.entries(outcomes).map(([id, outcome]) => ({ ...outcome, id })));
  const sound = results.every(({ status }) => status === 'passed' || status === 'skipped');
  return { version: 1, repo, branch, policy: policy.identity, sound, results };
}

function withChecks(needs: Needs): Needs {
  return { ...needs, parts: new Set([...needs.parts, 'checks', 'requiredChecks']) };
}

async function recentChanges(settings: RepoSettings): Promise<ListedChange[]> {
  return (
    await Promise.all([settings.latestChanges('open', SAMPLE.open), settings.latestChanges('merged', SAMPLE.merged)])
  ).flat();
}

/** What cannot be seen is unknown, and is never assessed. */
function seeing<T>(what: string, part: Part<T>): (assess: (value: T) => Outcome) => Outcome {
  return (assess) => (part.observed ? assess(part.value) : unseen(what, part));
}

/** The runs that were read can show that something happens, but not that it never does. */
function onRuns(changes: readonly Evidence[], assess: (runs: Check[]) => Outcome): Outcome {
  const outcome = assess(changes.flatMap(({ checks }) => (checks.observed ? checks.value : [])));
  const unread = changes.find(({ checks }) => !checks.observed);
  return unread && outcome.status !== 'passed' ? given(unread, ['checks'], () => passed('')) : outcome;
}
