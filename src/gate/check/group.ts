import pLimit from 'p-limit';
import { HeadlockError } from '../../core/errors.ts';
import { Sha } from '../../core/evidence/sha.ts';
import { decideGroup, type GroupDecision } from '../../core/group/decide.ts';
import type { Member } from '../../core/group/group.ts';
import { requiresBoundStatus } from '../../core/rules/checks/selector.ts';
import { observe, valueOf } from '../../forges/collecting.ts';
import type { GroupReading, Reader } from '../../forges/forge.ts';
import { gateStatusOf } from '../../forges/gate-status.ts';
import { connect } from '../../forges/index.ts';
import type { Environment } from '../../forges/site.ts';
import { forgeOf } from '../../forges/table.ts';
import { locateRepo } from '../target.ts';
import { judgeChange } from './index.ts';
import { publishOnChange } from './publish.ts';
import type { CheckOptions } from './run.ts';
import { DEFAULT_WAIT_MS, untilSettled } from './wait.ts';

const JUDGED_AT_ONCE = 4;

export interface GroupOptions {
  readonly env: Environment;
  /** The branch whose queue it is. Default: the default branch. */
  readonly base?: string;
  /** Set the gate's status on the group's commit, if it has changed. */
  readonly publish?: boolean;
}

/** Judges the commit that a merge queue has built, with every pull request in it. */
export async function judgeGroup(reader: Reader, head: Sha, options: GroupOptions): Promise<GroupDecision> {
  if (!reader.readGroup)
    throw new HeadlockError(
      `Headlock knows no merge queue on ${forgeOf(reader.site).capabilities.title}.`,
      'Leave out --group.',
    );
  const reading = await reader.readGroup(head, options.base?.replace(/^refs\/heads\//, ''));
  const [members, paths] = await Promise.all([
    pLimit(JUDGED_AT_ONCE).map(reading.entries, (entry) => readMember(reader, reading, entry, options.env)),
    observe(async () => (reading.entries.length > 0 ? reading.paths() : [])),
  ]);
  const decision = decideGroup({ head, members, paths });
  const bound = members.find(
    ({ evidence: { requiredChecks, change } }) =>
      !requiredChecks.observed || requiresBoundStatus(requiredChecks.value, change.base),
  );
  const base = bound?.evidence.change.base;
  if (options.publish) await publishOnChange(reading, gateStatusOf(decision), base);
  return decision;
}

async function readMember(
  reader: Reader,
  reading: GroupReading,
  { number, head, commit }: GroupReading['entries'][number],
  env: Environment,
): Promise<Member> {
  // The usual parts include what the forge requires, which the group's checks need under any policy.
  const { policy, evidence } = await judgeChange(reader, number, { env, forReplay: true });
  const checks = await observe(async () => reading.checks(commit, valueOf(evidence.requiredChecks)));
  return { policy, evidence, enqueuedHead: head, commit, checks };
}

/** `target` is the repository's URL, or else the clone's. */
export async function checkGroup(
  target: string | undefined,
  commit: string,
  options: Pick<CheckOptions, 'wait' | 'timeoutMs'> & GroupOptions & { onWait?: (decision: GroupDecision) => void },
): Promise<GroupDecision> {
  const { env, wait, timeoutMs = DEFAULT_WAIT_MS, onWait } = options;
  const head = Sha.safeParse(commit.trim().toLowerCase()).data;
  if (!head) throw new HeadlockError('--group takes a commit id in full.', "Give the event's merge_group.head_sha.");
  const reader = await connect(await locateRepo(target, env), env);
  const judgeOnce = async (): Promise<{ decision: GroupDecision }> => ({
    decision: await judgeGroup(reader, head, options),
  });
  return (await (wait ? untilSettled(judgeOnce, { timeoutMs, onWait }) : judgeOnce())).decision;
}
