import { nameOf } from '../../../core/agents/agent.ts';
import type { AttributedMerge, Counts, Standing } from '../../../core/agents/standing.ts';
import { percent } from '../../../core/statistics/rates.ts';
import { plainText } from '../../../core/text/escape.ts';
import { countOf } from '../../../core/text/phrases.ts';
import type { Recorded } from '../record/index.ts';
import type { Trust } from './index.ts';
import { alignColumns, type Style } from '../../../system/style.ts';

const HEADINGS = ['AGENT', 'CLEAN', 'PREMATURE', 'REVERTED', 'UNKNOWN', 'MEAN', 'LOWER BOUND', 'KNOWN BY'];

export function renderTrust({ agents, unattributed, unaudited, merges }: Trust, style: Style): string {
  if (merges.length === 0) return 'The ledger has no audited merge that matches. Run: headlock audit REPO_URL';
  const hasHoles = Object.values(unattributed).some((count) => count > 0);
  const rows = [...agents.map(agentRow), ...(hasHoles ? [['(unattributed)', ...countCells(unattributed)]] : [])];
  const notes = [
    "MEAN is the Beta posterior's; LOWER BOUND is exact, at 95% confidence. Unknown merges are in neither.",
    ...(unaudited > 0 ? [`Unknown until an audit reads them: ${countOf(unaudited, 'recorded merge')}.`] : []),
    ...(hasHoles ? ['--merges says why a merge is unattributed, and "headlock record" fills the hole.'] : []),
  ];
  return [table(HEADINGS, rows, style), '', ...notes.map((note) => style('dim', note))].join('\n');
}

export function renderStandings(agents: readonly Standing[], style: Style): string {
  return table(HEADINGS, agents.map(agentRow), style);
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
  return plainText(`Stored ${countOf(added, 'record')} in ${ledger}.${known > 0 ? ` It had ${known} already.` : ''}`);
}

function agentRow(standing: Standing): string[] {
  const { name, posterior, lowerBound, attributedBy } = standing;
  const methods = Object.entries(attributedBy).map(([method, count]) => `${method} ${count}`);
  return [shortened(name), ...countCells(standing), percent(posterior.mean), percent(lowerBound), methods.join(', ')];
}

function countCells({ clean, premature, reverted, unknown }: Counts): string[] {
  return [clean, premature, reverted, unknown].map(String);
}

function shortened(name: string): string {
  return name.replace(/(@(?:sha256:)?[0-9a-f]{12})[0-9a-f]{20,}$/, '$1…');
}

function table(headings: readonly string[], rows: readonly (readonly string[])[], style: Style): string {
  const [heading = '', ...lines] = alignColumns([headings, ...rows.map((row) => row.map(plainText))]).map((row) =>
    row.join('  '),
  );
  return [style('bold', heading), ...lines].join('\n');
}
