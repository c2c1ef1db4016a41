import { nameOf } from '../../../audit/agents/agent.ts';
import type { AttributedMerge } from '../../../audit/agents/stats.ts';
import { renderAgentStats, shortened, table } from '../../../audit/agents/table.ts';
import { plainText } from '../../../core/text/escape.ts';
import { countOf } from '../../../core/text/phrases.ts';
import type { Recorded } from '../record/index.ts';
import type { Trust } from './index.ts';
import type { Style } from '../../../system/style.ts';

export function renderTrust({ agents, unattributed, unaudited, merges }: Trust, style: Style): string {
  if (merges.length === 0) return 'The ledger has no audited merge that matches. Run: headlock audit REPO_URL';
  const hasHoles = Object.values(unattributed).some((count) => count > 0);
  const notes = [
    "MEAN is the Beta posterior's; LOWER BOUND is exact, at 95% confidence. Unknown merges are in neither.",
    ...(unaudited > 0 ? [`Unknown until an audit reads them: ${countOf(unaudited, 'recorded merge')}.`] : []),
    ...(hasHoles ? ['--merges says why a merge is unattributed, and "headlock record" attributes it.'] : []),
  ];
  return [
    renderAgentStats(agents, style, hasHoles ? unattributed : undefined),
    '',
    ...notes.map((note) => style('dim', note)),
  ].join('\n');
}

export function renderMerges(merges: readonly AttributedMerge[], style: Style): string {
  const rows = merges.map(({ repo, number, mergedAt, outcome, attribution }) => [
    mergedAt.replace(/\.\d+Z$/, 'Z'),
    `${repo.replace(/^\w+:\/\/[^/]+\//, '')}${number === null ? '' : `#${number}`}`,
    outcome,
    attribution.agent ? `${shortened(nameOf(attribution.agent))}, by ${attribution.by}` : attribution.reason,
  ]);
  return table(['MERGED', 'CHANGE', 'OUTCOME', 'AGENT'], rows, style);
}

export function renderRecorded({ ledger, added, known }: Recorded): string {
  return plainText(
    `Stored ${countOf(added, 'record')} in ${ledger}.${known > 0 ? ` The ledger had ${known} already.` : ''}`,
  );
}
