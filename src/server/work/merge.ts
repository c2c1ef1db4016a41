import pLimit, { type LimitFunction } from 'p-limit';
import { type Instant, instantOf } from '../../core/time.ts';
import { repoUrl, type Site } from '../../forges/site.ts';
import type { Judgement } from '../../gate/check/judgement.ts';
import { mergeChange } from '../../gate/merge/index.ts';
import type { Merger } from '../../gate/merge/merger.ts';
import { permissionNow } from '../../gate/merge/permission.ts';
import type { SigningKey } from '../../store/signing/keys.ts';
import type { Service } from '../service.ts';
import { postAct } from '../store/board.ts';
import { type Sequel, sequelOf } from './pacing.ts';

/** A forge can take some seconds to count the status that the gate has just set, and tells nobody when it has. */
const TRIES_WHILE_BLOCKED = 4;

export type Merge = (site: Site, number: number) => Promise<Sequel>;

/** A merge moves the base under every other, which must then be judged again. So a repository's take turns. */
export function mergerOf(service: Service, key: SigningKey): Merge {
  const turns = new Map<string, LimitFunction>();
  return async (site, number) => {
    const repository = repoUrl(site).toLowerCase();
    const inTurn = turns.get(repository) ?? pLimit(1);
    turns.set(repository, inTurn);
    return inTurn(() =>
      service.stopping.aborted ? { retryAt: instantOf(Date.now()) } : merge(service, key, site, number),
    );
  };
}

async function merge(service: Service, key: SigningKey, site: Site, number: number): Promise<Sequel> {
  const { access, ledger, settings, store } = service;
  const reader = await access.reader(site);
  const merger: Merger = { reader, writer: (purpose) => access.writer(site, purpose), ledger, key, env: settings.env };
  let sequel: Sequel = {};
  let grantEnd: Instant | undefined;
  function onJudged(judgement: Judgement): void {
    sequel = sequelOf(judgement);
    grantEnd = permissionNow(judgement).outcome.retryAt;
  }
  const result = await mergeChange(merger, number, { queued: true, onJudged });
  const { action, outcome, decision, receipt, commit } = result;
  const { change, head, verdict } = decision;
  service.metrics.acts.inc({ action, code: outcome.code });
  const facts = { change: change.url, head, action, code: outcome.code, commit, receipt: receipt?.seq };
  service.log[outcome.status === 'unknown' ? 'warn' : 'info'](facts, outcome.message);
  if (action !== 'none' || verdict === 'allow' || outcome.status === 'unknown') await postAct(store, change, result);
  if (action === 'merged') await service.owe({ kind: 'judge', site, number });
  if (action === 'merged' || action === 'dequeued') return {};

  if (outcome.code === 'merge-blocked') return { isUnsettled: true, maxTries: TRIES_WHILE_BLOCKED };
  const isWritePending = verdict === 'allow' && outcome.status === 'pending' && !outcome.retryAt;
  return {
    retryAt: action === 'queued' ? grantEnd : outcome.retryAt,
    isUnsettled: sequel.isUnsettled || isWritePending || outcome.status === 'unknown',
    limitedUntil: verdict === 'allow' && outcome.code === 'evidence-unobserved' ? outcome.retryAt : sequel.limitedUntil,
  };
}
