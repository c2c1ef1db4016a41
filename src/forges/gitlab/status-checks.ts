// External status checks (Ultimate): the one kind of check that GitLab can require by name.
import * as z from 'zod';
import type { Check, CheckState, RequiredCheck } from '../../core/evidence/evidence.ts';
import { GATE_STATUS } from '../../core/rules/checks/selector.ts';
import { readPaged } from './api.ts';
import type { MergeRequest } from './request.ts';

const StatusCheck = z.object({ id: z.int(), name: z.string(), status: z.string() });

export interface StatusCheck extends z.infer<typeof StatusCheck> {
  readonly required: boolean;
}

export async function readStatusChecks({
  api,
  path,
  project,
}: Pick<MergeRequest, 'api' | 'path' | 'project'>): Promise<StatusCheck[]> {
  const setting = (await project()).only_allow_merge_if_all_status_checks_passed;
  if (setting === undefined) return [];
  const rows = await readPaged(api, 'status checks', `${path}/status_checks`, StatusCheck);
  return rows.map((row) => ({ ...row, required: setting === true }));
}

/** The one that a maintainer set up for Headlock to answer. */
export function gateCheckIn(statusChecks: readonly StatusCheck[]): StatusCheck | undefined {
  return statusChecks.find(({ name }) => name.toLowerCase() === GATE_STATUS);
}

export function requiredChecksOf(statusChecks: readonly StatusCheck[]): RequiredCheck[] {
  return statusChecks.filter(({ required }) => required).map(({ name }) => ({ name }));
}

const STATES = new Map<string, CheckState>([
  ['passed', 'success'],
  ['pending', 'running'],
]);

/** A response is to the head alone, as a push's pipeline is, and carries no time. */
export function checksOfResponses(statusChecks: readonly StatusCheck[]): Check[] {
  const gate = gateCheckIn(statusChecks);
  return statusChecks.map((check) => ({
    name: check.name,
    app: 'external status check',
    appId: null,
    workflow: null,
    event: 'push',
    suite: null,
    state: STATES.get(check.status) ?? 'failure',
    detail: check.status,
    triggeredAt: null,
    startedAt: null,
    completedAt: null,
    ...(check === gate && { own: true }),
  }));
}
