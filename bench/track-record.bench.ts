// What `track-record: { ledger }` and the audit pages cost on a large ledger. PostgreSQL too, where it is installed.
import { agentOf } from '../src/audit/agents/agent.ts';
import { draftRecord } from '../src/audit/agents/records.ts';
import { refreshSummary } from '../src/audit/summary/index.ts';
import { check } from '../src/index.ts';
import { auditPages } from '../src/server/dashboard/audit.ts';
import { openLedger } from '../src/store/ledger/open.ts';
import { findingOf, range } from '../test/agents/ledger.ts';
import { newFile } from '../test/ledger/fixtures.ts';
import { CI, readyChange, worldWith } from '../test/support/judging.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { startGitHub } from '../test/worlds/github/index.ts';
import { isInstalled, median, printTable, randomFrom, timeHeadlock } from './measure.ts';

const MERGES = 100_000;
const RUNS = 15;
/** A little over the rule's window, so that nearly all merges count and its start cuts a day. */
const SPAN_MS = 100 * 86_400_000;
const RULE = { id: 'record', 'track-record': { ledger: 'author', 'min-rate': 0.8 } };

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The medians of two jobs that take turns, so that a busy machine slows both alike. */
async function compare(without, withRule) {
  const times = [[], []];
  for (let run = 0; run < RUNS; run++) for (const [n, job] of [without, withRule].entries()) times[n].push(await job());
  return { ms: median(times[1]), 'without the rule': median(times[0]), 'ms more': median(times[1]) - median(times[0]) };
}

async function fill(ledger, repo, random) {
  const start = Date.now() - SPAN_MS;
  const recordOf = (number, mergedAt, model) =>
    draftRecord({ repo, number, commit: null, mergedAt, agent: agentOf('codex', model), session: null });
  for (let first = 1; first <= MERGES; first += 10_000) {
    const drafts = range(first, first + 9_999).flatMap((number) => {
      const mergedAt = new Date(start + (number * SPAN_MS) / (MERGES + 1)).toISOString();
      const causes = random() < 0.9 ? [] : [{ cause: 'red-ci', rule: 'ci', code: 'check-failed', message: 'Red.' }];
      return [
        findingOf(number, { repo, mergedAt, causes, finding: causes.length > 0 ? 'premature' : 'clean' }),
        recordOf(number, mergedAt, number < MERGES / 4 ? 'old' : 'new'),
      ];
    });
    await ledger.appendAll(drafts);
  }
  return () => ledger.appendAll([recordOf(MERGES + 1, new Date().toISOString(), 'new')]);
}

export default async function bench({ seed }) {
  const forge = await startGitHub();
  const postgres = (await isInstalled('initdb')) ? await startPostgres() : null;
  try {
    const [plain, ruled] = [await worldWith(forge, [CI]), await worldWith(forge, [CI, RULE])];
    const urls = [(await readyChange(plain)).url, (await readyChange(ruled)).url];
    const rows = [];
    const stores = { SQLite: newFile(), ...(postgres && { PostgreSQL: await postgres.createDatabase() }) };
    for (const [store, location] of Object.entries(stores)) {
      const env = { ...ruled.env, HEADLOCK_LEDGER: location };
      const ledger = await openLedger(env);
      const add = (what, figures) => rows.push({ store, what, ...figures });
      const recordOne = await fill(ledger, ruled.repoUrl, randomFrom(seed));
      add('first summary', { ms: await timed(() => refreshSummary(ledger)) });
      await recordOne();
      add('summary after one record', { ms: await timed(() => refreshSummary(ledger)) });
      for (const [page, render] of Object.entries(auditPages(ledger))) {
        const times = [];
        for (let run = 0; run < RUNS; run++) times.push(await timed(render));
        add(`${page} page`, { ms: median(times) });
      }
      await ledger.close();
      add('verdict, in process', await compare(...urls.map((url) => () => timed(() => check(url, { env })))));
      const command = (url) => async () => (await timeHeadlock(['check', url], { env, runs: 1 })).ms;
      add('verdict, command', await compare(...urls.map(command)));
    }
    printTable(rows);
  } finally {
    await Promise.all([forge.stop(), postgres?.stop()]);
  }
}
