import { rm, writeFile } from 'node:fs/promises';
import { HeadlockError, messageOf } from '../../core/errors.ts';
import type { Part } from '../../core/evidence/part.ts';
import { given } from '../../core/evidence/parts.ts';
import { passed, unseen } from '../../core/result.ts';
import { observe } from '../../forges/collecting.ts';
import type { BranchRules, ListedChange, RepoSettings } from '../../forges/settings.ts';
import { forgeOf } from '../../forges/table.ts';
import { policyNameIn } from '../policy/find.ts';
import { draftPolicy } from './draft.ts';
import { probePolicy, usualChecks, usualReviewer } from './habits.ts';
import {
  openRepository,
  readOwnPolicy,
  readSamples,
  type SampledPullRequest,
  type SetupOptions,
} from './repository.ts';

const SAMPLE_SIZE = 5;
const NO_RULES: BranchRules = { checks: [], approvals: 0, codeowners: false, resolvedThreads: false };

export interface InitOptions extends SetupOptions {
  /** A path at which nothing exists yet, or `-` to write no file. Default: `.headlock.yml`. */
  readonly out?: string;
}

export interface DraftedPolicy {
  readonly version: 1;
  readonly repo: string;
  readonly branch: string;
  /** Null if no file was written. */
  readonly file: string | null;
  readonly policy: string;
  /** Whether the default branch has a policy already. Null if that could not be read. */
  readonly replaces: boolean | null;
  /** What could not be read, and so is missing from the draft. */
  readonly unread: readonly string[];
}

/** Drafts a shadow-mode policy from what the repository does today. It writes nothing to the forge. */
export async function initPolicy(target: string | undefined, options: InitOptions = {}): Promise<DraftedPolicy> {
  const repository = await openRepository(target, options);
  const { settings, reader } = repository;
  const { repo } = reader.site;
  const { setup } = forgeOf(reader.site);
  const probe = probePolicy();
  const needs = probe.then((policy) => policy.needs);
  const [rules, sampled, existing] = await Promise.all([
    observe(() => settings.rules()),
    readSamples(repository, typicalChanges(settings), needs),
    readOwnPolicy(repository),
  ]);
  const samples = sampled.observed ? sampled.value : [];
  const known = rules.observed ? rules.value : NO_RULES;
  const unread = unreadOf(rules, sampled);
  const policy = draftPolicy({
    repo,
    branch: settings.branch,
    changes: samples.length,
    rules: known,
    checks: usualChecks(samples, known.checks, setup),
    reviewer: usualReviewer(samples, await probe),
    unread,
  });
  const file = options.out === '-' ? null : (options.out ?? policyNameIn());
  if (file !== null) await writeNewFile(file, policy);
  const replaces = existing.text.observed ? existing.origin === 'repository' : null;
  return { version: 1, repo, branch: settings.branch, file, policy, replaces, unread };
}

/**
 * Anyone can open a pull request that runs checks of their own naming, so open ones count only where none was merged.
 */
async function typicalChanges(settings: RepoSettings): Promise<ListedChange[]> {
  const merged = await settings.latestChanges('merged', SAMPLE_SIZE);
  return merged.length > 0 ? merged : settings.latestChanges('open', SAMPLE_SIZE);
}

function unreadOf(rules: Part<BranchRules>, samples: Part<SampledPullRequest[]>): string[] {
  const ofSamples = samples.observed
    ? samples.value
        .map(({ evidence }) => given(evidence, ['checks', 'reviews'], () => passed('')))
        .filter(({ status }) => status !== 'passed')
    : [unseen('the recent pull requests', samples)];
  const outcomes = [...(rules.observed ? [] : [unseen("the branch's rules", rules)]), ...ofSamples.slice(0, 1)];
  return outcomes.map(({ message }) => message);
}

async function writeNewFile(path: string, text: string): Promise<void> {
  await writeFile(path, text, { flag: 'wx' }).catch(async (error: NodeJS.ErrnoException) => {
    // A policy that is cut short may still be valid, with fewer rules.
    if (error.syscall === 'write') await rm(path);
    throw error.code === 'EEXIST'
      ? new HeadlockError(
          `${path} exists, and was left as it is.`,
          'Give another path with --out, or print with --out -',
        )
      : new HeadlockError(`Cannot write ${path}: ${messageOf(error)}.`, 'Check the folder and its permissions.');
  });
}
