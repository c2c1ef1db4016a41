// An audit's figures and its newest merges to look at, from the summary alone.
import type { Overview } from '../report.ts';
import { countCauses, countFindings } from '../../core/audit/counts.ts';
import { loadBetaQuantile } from '../../core/statistics/rates.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { isRepoKey } from '../../forges/repo-key.ts';
import { Repositories } from '../../gate/ledger/repositories.ts';
import type { Ledger } from '../../store/ledger/ledger.ts';
import { type CountedMerge, agentStatsOf } from '../agents/stats.ts';
import { type FindingEntry, findingKind, pushKind } from '../findings.ts';
import { type AuditedMerge, shownOf } from '../report.ts';
import { countMerges } from './counts.ts';
import { withSummary } from './index.ts';
import { DAY_MS } from './tables.ts';

export function readOverview(ledger: Ledger, since: Instant): Promise<Overview> {
  return withSummary(ledger, async (summary) => {
    const period = { from: Date.parse(since), until: Date.now() + DAY_MS };
    const merges = (await countMerges(summary, 'audit', { ...period, byDay: true })).map(
      ({ profile: { causes, alarms, ...profile }, merges: count, lastAt }) => ({
        ...profile,
        count,
        mergedAt: instantOf(lastAt),
        causes: causes.map((cause) => ({ cause })),
        alarms: alarms.map((alarm) => ({ alarm })),
      }),
    );
    const outcomes = (await countMerges(summary, 'agent', period))
      .filter(({ profile }) => profile.isAudited)
      .map(({ profile: { outcome, by, agents }, merges: count, lastAt }): CountedMerge => {
        return { outcome, count, mergedAt: instantOf(lastAt), attribution: { by, agent: (by && agents[0]) ?? null } };
      });
    const homes = await ledger.repositories();
    return {
      repositories: homes.filter((home) => isRepoKey(home) || home.includes('://')),
      since,
      until: instantOf(Date.now()),
      counts: countFindings(merges),
      causes: countCauses(merges),
      merges,
      agents: agentStatsOf(outcomes, await loadBetaQuantile()),
      directPushes: await ledger.count(pushKind, { repo: homes, since }),
    };
  });
}

/** The last so many, oldest first. */
export async function mergesToLookAt(ledger: Ledger, since: Instant, limit: number): Promise<AuditedMerge[]> {
  const rows = await withSummary(ledger, (summary) =>
    summary
      .selectFrom('headlock_summary_merges')
      .select(['seq', 'home', 'noted'])
      .where('noted', 'is not', null)
      .where('at', '>=', Date.parse(since))
      .orderBy('at', 'desc')
      .orderBy('seq', 'desc')
      .limit(limit)
      .execute(),
  );
  const repositories = await Repositories.read(ledger, { repo: rows.map(({ home }) => home) });
  const findings = (await ledger.list(findingKind, { seq: rows.map(({ seq }) => seq) })) as FindingEntry[];
  return rows.toReversed().flatMap(({ seq, home, noted }) => {
    const finding = findings.find((each) => each.seq === seq);
    const notes = JSON.parse(noted ?? '{}') as Pick<AuditedMerge, 'attribution' | 'alarms' | 'revertedBy'>;
    return finding ? { repo: repositories.labelOf(home), ...shownOf(finding), ...notes } : [];
  });
}
