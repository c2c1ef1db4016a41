// The last judgement of each change. It routes events and fills the dashboard, and is never evidence.
import { type Expression, type SqlBool, sql } from 'kysely';
import type { Decision, Verdict } from '../../core/decide.ts';
import { sha256 } from '../../core/digest.ts';
import type { Change } from '../../core/evidence/evidence.ts';
import type { Outcome } from '../../core/result.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { type GateStatus, gateStatusOf } from '../../forges/gate-status.ts';
import type { Site } from '../../forges/site.ts';
import type { Judgement } from '../../gate/check/judgement.ts';
import type { Act } from '../../gate/merge/merger.ts';
import { ledgerRepo } from '../../gate/merge/records.ts';
import { type EvidenceRow, evidenceRows } from '../../gate/check/evidence-rows.ts';
import type { ChangeKey, Store } from './tables.ts';

type Repository = Pick<Site, 'forge' | 'repo'>;

export interface Summary {
  readonly change: Change;
  /** The weightiest reason. */
  readonly reason: string;
}

export interface Detail {
  readonly decision: Decision;
  readonly evidence: readonly EvidenceRow[];
}

/** One line of a change's history: a verdict, or what the writer did. */
export interface Step {
  readonly head: string;
  readonly what: Verdict | Act['action'] | Change['state'];
  readonly message: string;
}

export interface Known {
  readonly number: number;
  readonly status: string;
  readonly digest: string;
}

const KNOWN = ['number', 'status', 'digest'] as const;

export function changeKey(repository: Repository, number: number): ChangeKey {
  return { forge: repository.forge, repo: ledgerRepo(repository), number };
}

export function isChange(key: ChangeKey): Expression<SqlBool> {
  return sql<SqlBool>`${isIn(key)} and number = ${key.number}`;
}

function isIn(repository: Repository): Expression<SqlBool> {
  return sql<SqlBool>`forge = ${repository.forge} and repo = ${ledgerRepo(repository)}`;
}

export function statusText({ state, description }: Pick<GateStatus, 'state' | 'description'>): string {
  return `${state} ${description}`;
}

/** Equal for two judgements that the dashboard would show alike. The policy's commit moves with every merge. */
export function digestOf({ decision: { change, policy, results }, evidence }: Judgement): string {
  return sha256(JSON.stringify([change, policy.sha256, results, evidenceRows(evidence)]));
}

export interface Posted {
  readonly isNews: boolean;
  readonly isNewHead: boolean;
  /** The head at which it was open until now. */
  readonly leftHead?: string;
}

export async function post(store: Store, judgement: Judgement): Promise<Posted> {
  const { decision, evidence } = judgement;
  const { change, head, verdict, results } = decision;
  const key = changeKey(change, change.number);
  const before = await store
    .selectFrom('headlock_changes')
    .select(['head', 'state', 'status', 'digest'])
    .where(isChange(key))
    .executeTakeFirst();
  const digest = digestOf(judgement);
  if (before?.digest === digest) return { isNews: false, isNewHead: false };

  const isNewHead = before?.head !== head;
  const status = statusText(gateStatusOf(decision));
  const reason = verdict === 'allow' ? 'Every rule passed.' : (results[0]?.message ?? '');
  const at = instantOf(Date.now());
  const row = {
    head,
    state: change.state,
    verdict,
    status,
    digest,
    at,
    summary: JSON.stringify({ change, reason } satisfies Summary),
    detail: JSON.stringify({ decision, evidence: evidenceRows(evidence) } satisfies Detail),
    act: null,
  };
  const step: Step =
    change.state === 'open' ? { head, what: verdict, message: reason } : { head, what: change.state, message: '' };
  const isStep = isNewHead || before.state !== change.state || (change.state === 'open' && before.status !== status);
  await store.transaction().execute(async (transaction) => {
    const upsert = transaction.insertInto('headlock_changes').values({ ...key, ...row });
    await upsert.onConflict((conflict) => conflict.columns(['forge', 'repo', 'number']).doUpdateSet(row)).execute();
    if (isStep) await addStep(transaction, key, at, step);
  });
  const hasLeft = before?.state === 'open' && (isNewHead || change.state !== 'open');
  return { isNews: true, isNewHead, ...(hasLeft && { leftHead: before.head }) };
}

/** Notes what the writer did, or why it did nothing, unless that was the last note too. */
export async function postAct(store: Store, change: Change, { action, outcome }: Act): Promise<void> {
  const key = changeKey(change, change.number);
  const act = JSON.stringify(outcome satisfies Outcome);
  const { numUpdatedRows } = await store
    .updateTable('headlock_changes')
    .set({ act })
    .where(isChange(key))
    .where('act', 'is distinct from', act)
    .executeTakeFirst();
  const step = { head: change.head, what: action, message: outcome.message };
  if (numUpdatedRows) await addStep(store, key, instantOf(Date.now()), step);
}

async function addStep(store: Store, key: ChangeKey, at: Instant, step: Step): Promise<void> {
  await store
    .insertInto('headlock_history')
    .values({ ...key, at, step: JSON.stringify(step) })
    .execute();
}

/** The repository's open changes, or those of them that are at one head. */
export function openChanges(store: Store, repository: Repository, head?: string): Promise<Known[]> {
  const open = store.selectFrom('headlock_changes').select(KNOWN).where(isIn(repository)).where('state', '=', 'open');
  return (head ? open.where('head', '=', head) : open).execute();
}
