import { percent } from '../../core/statistics/rates.ts';
import { plainText } from '../../core/text/escape.ts';
import { alignColumns, type Style } from '../../system/style.ts';
import type { Counts, AgentStats } from './stats.ts';

const HEADINGS = ['AGENT', 'CLEAN', 'PREMATURE', 'REVERTED', 'UNKNOWN', 'MEAN', 'LOWER BOUND', 'KNOWN BY'];

export function renderAgentStats(agents: readonly AgentStats[], style: Style, unattributed?: Counts): string {
  const holes = unattributed ? [['(unattributed)', ...countCells(unattributed)]] : [];
  return table(HEADINGS, [...agents.map(agentRow), ...holes], style);
}

function agentRow(stats: AgentStats): string[] {
  const { name, posterior, lowerBound, attributedBy } = stats;
  const methods = Object.entries(attributedBy).map(([method, count]) => `${method} ${count}`);
  return [shortened(name), ...countCells(stats), percent(posterior.mean), percent(lowerBound), methods.join(', ')];
}

function countCells({ clean, premature, reverted, unknown }: Counts): string[] {
  return [clean, premature, reverted, unknown].map(String);
}

export function shortened(name: string): string {
  return name.replace(/(@(?:sha256:)?[0-9a-f]{12})[0-9a-f]{20,}$/, '$1…');
}

export function table(headings: readonly string[], rows: readonly (readonly string[])[], style: Style): string {
  const [heading = '', ...lines] = alignColumns([headings, ...rows.map((row) => row.map(plainText))]).map((row) =>
    row.join('  '),
  );
  return [style('bold', heading), ...lines].join('\n');
}
