// However the summary came to be, it says what the entries say.
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { agentOf } from '../../src/audit/agents/agent.ts';
import { draftRecord } from '../../src/audit/agents/records.ts';
import { auditReport } from '../../src/audit/report.ts';
import { notesOf } from '../../src/audit/reports/wording.ts';
import { countMerges } from '../../src/audit/summary/counts.ts';
import { refreshSummary, withSummary } from '../../src/audit/summary/index.ts';
import { mergesToLookAt, readOverview } from '../../src/audit/summary/overview.ts';
import { accountAt } from '../../src/audit/summary/tables.ts';
import { summaryFault } from '../../src/audit/summary/verify.ts';
import { rebuildLedger } from '../../src/gate/ledger/index.ts';
import { nameKind } from '../../src/gate/ledger/repositories.ts';
import { verifyLedgerOrExport } from '../../src/gate/ledger/verify.ts';
import { draft } from '../../src/store/ledger/entry.ts';
import { openLedger } from '../../src/store/ledger/open.ts';
import { commitOf, findingOf, REPO, range, revertOf, timeOf } from './ledger.ts';

const KEY = 'github:github.com:7';
const OTHER = 'https://github.com/acme/other';

function anyEntry(pick) {
  const number = pick(range(1, 25));
  const [repo, url] = pick([
    [KEY, REPO],
    [OTHER, OTHER],
    [REPO, REPO],
  ]);
  // Some merges are a minute apart, and some days.
  const mergedAt = timeOf(Math.floor(number / 3) * 100, (number % 3) * 70 + (url === OTHER ? 5 : 0));
  const finding = pick(['clean', 'clean', 'premature', 'unknown']);
  const causes = finding === 'clean' ? [] : [{ cause: `cause-${finding}`, rule: null, code: null, message: 'No.' }];
  const stack = { defaultBranch: 'main', base: number % 7 === 0 ? 'side' : 'main', commits: [commitOf(number - 1)] };
  const agent = agentOf(pick(['codex', 'aider']), pick([null, 'large']));
  const subject = pick([{ number }, { commit: commitOf(number) }, {}]);
  return pick([
    () => findingOf(number, { repo, url: `${url}/pull/${number}`, mergedAt, finding, causes, ...stack }),
    () => findingOf(number, { repo, url: `${url}/pull/${number}`, mergedAt, finding, causes, ...stack }),
    () =>
      draftRecord({
        repo: pick([url, 'acme/shop']),
        number: null,
        commit: null,
        mergedAt,
        agent,
        session: null,
        ...subject,
      }),
    () => pick([revertOf(number, repo), revertOf(number, repo), draft(nameKind, { repo: KEY, body: { url: REPO } })]),
  ])();
}

export function describeSummary(newLocation) {
  async function open() {
    const env = { HEADLOCK_LEDGER: await newLocation() };
    const ledger = await openLedger(env);
    onTestFinished(() => ledger.close());
    return { env, ledger };
  }

  test.each([1, 2])(
    'a summary that grew entry by entry equals one made anew, and the report (seed %i)',
    async (seed) => {
      const { ledger } = await open();
      let state = seed * 7919;
      const pick = (choices) => choices[(state = (state * 48271) % 2147483647) % choices.length];
      for (let step = 0; step < 50; step++) {
        await ledger.appendAll(range(1, pick([1, 1, 4])).map(() => anyEntry(pick)));
        expect([step, await refreshSummary(ledger), await summaryFault(ledger)]).toEqual([step, true, null]);
      }
      const since = timeOf(200, 100);
      const report = await auditReport(ledger, { homes: [KEY, OTHER, REPO], since });
      const { counts, agents, causes } = report;
      expect(await readOverview(ledger, since)).toMatchObject({ counts, agents, causes });
      const noted = report.merges.filter((merge) => notesOf(merge).length > 0);
      expect(await mergesToLookAt(ledger, since, 1000)).toEqual(expect.arrayContaining(noted));
      const scope = {
        account: accountAt(`${REPO}/pull/1`, 'coder'),
        from: Date.parse(since),
        until: Date.parse(timeOf(600, 100)),
      };
      const groups = await withSummary(ledger, (summary) => countMerges(summary, 'agent', scope));
      expect(groups.reduce((sum, { merges }) => sum + merges, 0)).toBe(
        report.merges.filter(({ mergedAt }) => Date.parse(mergedAt) < scope.until).length,
      );
    },
  );

  test('verify finds an edited summary, and rebuild makes it right', async () => {
    const { env, ledger } = await open();
    await ledger.appendAll([findingOf(1), findingOf(2, { finding: 'premature' })]);
    await refreshSummary(ledger);
    await sql`delete from headlock_summary_counts where profile like '%premature%'`.execute(ledger.database());
    expect(await verifyLedgerOrExport(env, {})).toMatchObject({ intact: false, fault: { code: 'summary-differs' } });
    await rebuildLedger(env);
    expect((await verifyLedgerOrExport(env, {})).intact).toBe(true);
  });

  test('a ledger that takes no writes still gives its newest figures', async () => {
    const { ledger } = await open();
    await ledger.appendAll([findingOf(1)]);
    await refreshSummary(ledger);
    await ledger.appendAll([findingOf(2, { finding: 'premature' })]);
    await sql`update headlock_head set moved_to = 'elsewhere'`.execute(ledger.database());
    expect((await readOverview(ledger, timeOf(0))).counts).toEqual({ clean: 1, premature: 1, unknown: 0 });
  });
}
