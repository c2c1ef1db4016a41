import type { Decision } from '../../core/decide.ts';
import { HeadlockError } from '../../core/errors.ts';
import type { PolicySource } from '../../core/policy/source.ts';
import type { Environment } from '../../forges/site.ts';
import { expectValid, loadPolicy, readPolicyFile } from '../policy/load.ts';
import { isEvidencePath, locateChange } from '../target.ts';
import { judgeChange } from './index.ts';
import type { Judgement } from './judgement.ts';
import { DEFAULT_WAIT_MS, untilSettled } from './wait.ts';

export interface CheckOptions {
  /** Where tokens and hosts come from. Default: the process's environment. */
  readonly env?: Environment;
  /** The clone that a bare number, or no target, refers to. Default: the working folder. */
  readonly cwd?: string;
  /** The path of a local policy to try in place of the repository's. */
  readonly policy?: string;
  /** The path at which to save the evidence with its policy. */
  readonly save?: string;
  /** Set the commit status `headlock` on the head, if it has changed. */
  readonly publish?: boolean;
  /** Told why the status is not green although the verdict is `allow`: another pull request has the same head. */
  readonly onWithheld?: (reason: string) => void;
  /** Read again until the verdict is no longer `wait`, or `timeoutMs` (default 30 minutes) has passed. */
  readonly wait?: boolean;
  readonly timeoutMs?: number;
  readonly onWait?: (decision: Decision) => void;
  readonly signal?: AbortSignal;
}

/** Judges a pull request, named by its URL, its number in the clone's repository, or the path of saved evidence. */
export async function judge(target: string | undefined, options: CheckOptions = {}): Promise<Judgement> {
  if (options.publish && options.policy) {
    throw new HeadlockError(
      '--publish cannot be used with --policy.',
      "Only the default branch's policy may set the status. Leave one of them out.",
    );
  }
  const local =
    options.policy === undefined
      ? undefined
      : expectValid(await loadPolicy(await readPolicyFile(options.policy))).source;
  const judgement =
    target !== undefined && isEvidencePath(target)
      ? await judgeSaved(target, local, options)
      : await judgeLive(target, local, options);
  if (options.save !== undefined) await (await import('./replay.ts')).saveEvidence(options.save, judgement);
  expectValid(judgement.policy);
  return judgement;
}

async function judgeSaved(path: string, local: PolicySource | undefined, options: CheckOptions): Promise<Judgement> {
  if (options.publish || options.wait) {
    throw new HeadlockError(
      `--${options.publish ? 'publish' : 'wait'} needs a live pull request, and ${path} is a file.`,
      "Give the pull request's URL instead.",
    );
  }
  const { readEvidenceFile, replay } = await import('./replay.ts');
  return replay(await readEvidenceFile(path), local);
}

async function judgeLive(
  target: string | undefined,
  local: PolicySource | undefined,
  options: CheckOptions,
): Promise<Judgement> {
  const { env = process.env, cwd, timeoutMs = DEFAULT_WAIT_MS, onWait, signal } = options;
  const { reader, number } = await locateChange(target, env, cwd);
  const judgeOnce = async (): Promise<Judgement> => {
    const judgement = await judgeChange(reader, number, { env, policy: local, forReplay: options.save !== undefined });
    // Even under a broken policy: a green status from before must not stay.
    const published = options.publish && (await (await import('./publish.ts')).publish(reader, judgement, { env }));
    if (published && published.withheld) options.onWithheld?.(published.withheld.message);
    return judgement;
  };
  return options.wait ? untilSettled(judgeOnce, { timeoutMs, onWait, signal }) : judgeOnce();
}
