// A sweep only picks changes. Were it to publish, its older reading could overwrite what an event has just set.
import { instantOf } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import type { OpenChange } from '../../forges/forge.ts';
import { gateStatusOf } from '../../forges/gate-status.ts';
import { ForgeError } from '../../forges/http/error.ts';
import type { Site } from '../../forges/site.ts';
import type { LiveJudgement } from '../../gate/check/index.ts';
import { standingOn } from '../../gate/check/publish.ts';
import { unsettledChanges } from '../../gate/merge/intents.ts';
import { grantsInForce } from '../../gate/merge/permission.ts';
import { disqualification } from '../../gate/merge/queue.ts';
import { judgeOpenChanges } from '../../gate/sweep/open.ts';
import type { Service } from '../service.ts';
import { digestOf, openChanges, statusText } from '../store/board.ts';
import { type Sequel, sequelOf } from './pacing.ts';

const DISCOVER_EVERY_MS = 3_600_000;

export async function sweep(service: Service, site: Site): Promise<Sequel> {
  const { store, ledger, settings, owe } = service;
  const digests = new Map((await openChanges(store, site)).map(({ number, digest }) => [number, digest]));
  for (const number of await unsettledChanges(ledger, site)) await owe({ kind: 'merge', site, number });

  async function pick({ number, queued }: OpenChange, judging: Promise<LiveJudgement>): Promise<void> {
    const judged = await observe(() => judging);
    const limitedUntil = judged.observed ? sequelOf(judged.value).limitedUntil : judged.retryAt;
    if (limitedUntil)
      throw new ForgeError('The rate limit ended a sweep.', 'It runs again.', { retryAt: limitedUntil });
    service.stopping.throwIfAborted();
    const isShown =
      judged.observed && digests.get(number) === digestOf(judged.value) && (await isPublished(judged.value));
    digests.delete(number);
    if (!isShown) await owe({ kind: 'judge', site, number });
    const isGranted = isShown && grantsInForce(judged.value).length > 0;
    if (isGranted || (queued && judged.observed && disqualification(judged.value)))
      await owe({ kind: 'merge', site, number });
  }

  await judgeOpenChanges(await service.access.reader(site), settings.env, pick);
  // What is left was closed or merged, and no event said so.
  for (const number of digests.keys()) await owe({ kind: 'judge', site, number });
  return { retryAt: instantOf(Date.now() + settings.sweepMs) };
}

async function isPublished({ decision, reading }: LiveJudgement): Promise<boolean> {
  const standing = await standingOn(reading);
  return standing !== null && statusText(standing) === statusText(gateStatusOf(decision));
}

/** Gives every repository of the App's installations a sweep, spread out so that they do not all start at once. */
export async function discover({ access, settings, owe, log }: Service, host: Site): Promise<Sequel> {
  const app = access.apps.get(host.forge);
  if (!app) return {};
  for await (const repos of app.fetchRepositories()) {
    if (!repos.observed) log.warn(`An installation's repositories could not be listed: ${repos.reason}.`);
    for (const [index, repo] of (repos.observed ? repos.value : []).entries())
      await owe({ kind: 'sweep', site: { ...host, repo } }, (index * 1000) % settings.sweepMs);
  }
  return { retryAt: instantOf(Date.now() + DISCOVER_EVERY_MS) };
}
