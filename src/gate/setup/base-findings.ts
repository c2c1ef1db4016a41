// A status belongs to a commit, so a second pull request at a green head shows that green until someone publishes.
import { failed, type Outcome, passed, skipped, unseen } from '../../core/result.ts';
import { boundStatus, GATE_STATUS, requiresBoundStatus } from '../../core/rules/checks/selector.ts';
import { listOf } from '../../core/text/phrases.ts';
import { observe } from '../../forges/collecting.ts';
import type { Repository } from './repository.ts';

export async function assessGateBase({ settings: { requiredByBranch } }: Repository): Promise<Outcome> {
  if (!requiredByBranch) return skipped('This forge keeps a required status for each merge request.');
  const read = await observe(requiredByBranch);
  if (!read.observed) return unseen("the protected branches' rules", read);
  const branches = read.value;
  const bound = branches.filter(({ name, checks }) => requiresBoundStatus(checks, name));
  const open = branches
    .filter(
      (branch) =>
        !bound.includes(branch) && branch.checks.some(({ name }) => name?.toLowerCase().startsWith(GATE_STATUS)),
    )
    .map(({ name }) => name);
  if (open.length > 0)
    return failed(
      'gate-unbound',
      `A second pull request at a green head can merge into ${listOf(open)} before it is judged, as the status ${GATE_STATUS} names no base.`,
      `Have each branch require its own status, by its exact name: ${listOf(open.map(boundStatus))}.`,
    );
  return bound.length > 0
    ? passed('Each branch that requires the gate requires its own status.')
    : skipped(`The status ${GATE_STATUS} is not required yet.`);
}
