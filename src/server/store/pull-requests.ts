// The last verdict on each pull request. It routes events and fills the dashboard, and is never evidence.
import { type Expression, type SqlBool, sql } from 'kysely';
import type { Decision, Ruling, Verdict } from '../../core/decide.ts';
import { sha256 } from '../../core/digest.ts';
import type { Change } from '../../core/evidence/evidence.ts';
import type { Outcome } from '../../core/result.ts';
import { instantOf } from '../../core/time.ts';
import { type GateStatus, gateStatusOf } from '../../forges/gate-status.ts';
import { type EvidenceRow, evidenceRows } from '../../gate/check/evidence-rows.ts';
import type { Judgement } from '../../gate/check/judgement.ts';
import type { Act } from '../../gate/merge/merger.ts';
import { keyOfRepo, type Repo } from './repositories.ts';
import type { Flag, PullRequestKey, Store } from './tables.ts';

export interface Summary {
  readonly change: Change;
  /** The most severe reason. */
  readonly reason: string;
}

export interface Detail {
  readonly decision: Decision;
  readonly evidence: readonly EvidenceRow[];
}

/** One line of a pull request's history: a verdict, or what the writer did. */
export interface Step {
  readonly head: string;
  readonly what: Verdict | Act['action'] | Change['state'];
  readonly message: string;
}

export interface OpenPullRequest {
  readonly number: number;
  readonly head: string;
  readonly status: string;
  readonly digest: string;
  readonly green: Flag;
  readonly boundStatus: string | null;
}

export function pullRequestKey(repo: Repo, number: number): PullRequestKey {
  return { forge: repo.site.forge, repo: keyOfRepo(repo), number };
}

export function hasKey({ forge, repo, number }: PullRequestKey): Expression<SqlBool> {
  return sql<SqlBool>`forge = ${forge} and repo = ${repo} and number = ${number}`;
}

function isOpenIn(repo: Repo): Expression<SqlBool> {
  return sql<SqlBool>`forge = ${repo.site.forge} and repo = ${keyOfRepo(repo)} and state = 'open'`;
}

export function statusText({ state, description }: Pick<GateStatus, 'state' | 'description'>): string {
  return `${state} ${description}`;
}

/** Equal for two judgements that the dashboard would show alike. The policy's commit moves with every merge. */
export function digestOf({ decision: { change, policy, results }, evidence }: Judgement): string {
  return sha256(JSON.stringify([change, policy.sha256, results, evidenceRows(evidence)]));
}

export interface Saved {
  readonly isChanged: boolean;
  /** The head at which it was open until now. */
  readonly formerHead?: string;
  /** Set if it has left a head or a base for which it may have been green. */
  readonly leftGreen?: { readonly head: string; readonly boundStatus: string | null };
}

export function saveJudgement(store: Store, repo: Repo, judgement: Judgement): Promise<Saved> {
  const detail = { decision: judgement.decision, evidence: evidenceRows(judgement.evidence) };
  return save(store, pullRequestKey(repo, detail.decision.change.number), detail, digestOf(judgement));
}

/** Shows the ruling in place of the last verdict, until the pull request is read again. */
export async function saveWithdrawal(store: Store, key: PullRequestKey, ruling: Ruling): Promise<void> {
  const row = await store.selectFrom('headlock_changes').select('detail').where(hasKey(key)).executeTakeFirst();
  if (!row) return;
  const { decision, evidence } = JSON.parse(row.detail) as Detail;
  await save(store, key, { decision: { ...decision, ...ruling }, evidence }, 'withdrawn');
}

async function save(store: Store, key: PullRequestKey, detail: Detail, digest: string): Promise<Saved> {
  const { change, head, verdict, results } = detail.decision;
  const before = await store
    .selectFrom('headlock_changes')
    .select(['head', 'state', 'status', 'digest', 'summary', 'green', 'bound_status'])
    .where(hasKey(key))
    .executeTakeFirst();
  if (before?.digest === digest) return { isChanged: false };

  const isNewHead = before?.head !== head;
  const isNewBase = before && (JSON.parse(before.summary) as Summary).change.base !== change.base;
  const status = statusText(gateStatusOf(detail.decision));
  const reason = verdict === 'allow' ? 'Every rule passed.' : (results[0]?.message ?? '');
  const row = {
    head,
    state: change.state,
    verdict,
    status,
    digest,
    at: instantOf(Date.now()),
    summary: JSON.stringify({ change, reason } satisfies Summary),
    detail: JSON.stringify(detail),
    act: null,
    ...(isNewBase && { bound_status: null }),
  };
  const step: Step =
    change.state === 'open' ? { head, what: verdict, message: reason } : { head, what: change.state, message: '' };
  const isStep = isNewHead || before.state !== change.state || (change.state === 'open' && before.status !== status);
  await store.transaction().execute(async (transaction) => {
    const upsert = transaction.insertInto('headlock_changes').values({ ...key, ...row });
    await upsert.onConflict((conflict) => conflict.columns(['forge', 'repo', 'number']).doUpdateSet(row)).execute();
    if (isStep) await addStep(transaction, key, step);
  });
  const hasLeftHead = before?.state === 'open' && (isNewHead || change.state !== 'open');
  const hasLeftGreen =
    before?.state === 'open' && before.green && change.state !== 'merged' && (isNewHead || isNewBase);
  return {
    isChanged: true,
    ...(hasLeftHead && { formerHead: before.head }),
    ...(hasLeftGreen && { leftGreen: { head: before.head, boundStatus: before.bound_status } }),
  };
}

/** Notes what the writer did, or why it did nothing, unless that was the last note too. */
export async function saveAct(store: Store, repo: Repo, change: Change, { action, outcome }: Act): Promise<void> {
  const key = pullRequestKey(repo, change.number);
  const act = JSON.stringify(outcome satisfies Outcome);
  const { numUpdatedRows } = await store
    .updateTable('headlock_changes')
    .set({ act })
    .where(hasKey(key))
    .where('act', 'is distinct from', act)
    .executeTakeFirst();
  if (numUpdatedRows) await addStep(store, key, { head: change.head, what: action, message: outcome.message });
}

async function addStep(store: Store, key: PullRequestKey, step: Step): Promise<void> {
  const row = { ...key, at: instantOf(Date.now()), step: JSON.stringify(step) };
  await store.insertInto('headlock_history').values(row).execute();
}

/** A status belongs to a commit, so this marks every open pull request that has the head. */
export async function markGreen(store: Store, repo: Repo, head: string, green: Flag): Promise<void> {
  const atHead = store.updateTable('headlock_changes').set({ green }).where(isOpenIn(repo)).where('head', '=', head);
  await atHead.where('green', '<>', green).execute();
}

/** Others at the head stay marked if they have a status of their own base, which this one's does not replace. */
export async function markNotGreen(store: Store, repo: Repo, { head, number }: Change): Promise<void> {
  await store
    .updateTable('headlock_changes')
    .set({ green: 0 })
    .where(isOpenIn(repo))
    .where((row) => row.and({ head, green: 1 }))
    .where((row) => row.or([row('number', '=', number), row('bound_status', 'is', null)]))
    .execute();
}

export async function saveBoundStatus(store: Store, key: PullRequestKey, name: string | null): Promise<void> {
  const update = store.updateTable('headlock_changes').set({ bound_status: name }).where(hasKey(key));
  await update.where('bound_status', 'is distinct from', name).execute();
}

export async function forgetPullRequest(store: Store, key: PullRequestKey): Promise<void> {
  await store.deleteFrom('headlock_changes').where(hasKey(key)).execute();
}

export function openPullRequests(
  store: Store,
  repo: Repo,
  filter: { readonly head?: string; readonly number?: number } = {},
): Promise<OpenPullRequest[]> {
  const rows = store
    .selectFrom('headlock_changes')
    .select(['number', 'head', 'status', 'digest', 'green', 'bound_status as boundStatus']);
  return rows
    .where(isOpenIn(repo))
    .where((row) => row.and(filter))
    .execute();
}
