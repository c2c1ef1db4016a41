import { scaleLinear } from 'd3-scale';
import { html } from 'hono/html';
import type { AgentStats } from '../../agents/stats.ts';
import { plainText } from '../../../core/text/escape.ts';
import { share } from '../wording.ts';
import { type Html, percentOf, table } from './markup.ts';

/** Each agent's counts, with its posterior's mean and interval on one scale that ends at 100%. */
export function agentsChart(agents: readonly AgentStats[]): Html {
  const lowest = Math.min(0.9, ...agents.map(({ posterior }) => posterior.interval[0]));
  const scale = scaleLinear([lowest, 1], [0, 100]).nice(4);
  const x = (rate: number): string => percentOf(scale(rate));
  const ticks = scale.ticks(4);
  const axis = html`<svg width="100%" height="14" aria-label="Share of clean merges">${ticks.map((tick) => html`<text x="${x(tick)}" y="12" text-anchor="middle">${Number((tick * 100).toFixed(1))}%</text>`)}</svg>`;
  const grid = ticks.map((tick) => html`<line class="grid" x1="${x(tick)}" x2="${x(tick)}" y2="36"/>`);
  const rows = agents.map(({ name, clean, premature, reverted, unknown, posterior: { mean, interval } }) => {
    const told = `${share(mean)}, between ${share(interval[0])} and ${share(interval[1])}`;
    return html`<tr><th scope="row" class="name">${plainText(name)}</th>${[clean, premature, reverted, unknown].map((count) => html`<td${count === 0 ? html` class="quiet"` : ''}>${count}</td>`)}<td><b>${share(mean)}</b></td>
<td class="plot intervals"><svg width="100%" height="36" role="img"><title>${told}</title>${grid}<line class="interval" x1="${x(interval[0])}" x2="${x(interval[1])}" y1="18" y2="18"/><circle class="mean" cx="${x(mean)}" cy="18" r="5"/></svg></td></tr>`;
  });
  return table('figures', ['Agent', 'Clean', 'Premature', 'Reverted', 'Unknown', 'Mean', axis], rows);
}
