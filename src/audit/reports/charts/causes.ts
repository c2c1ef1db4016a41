import { scaleLinear } from 'd3-scale';
import { html } from 'hono/html';
import type { CauseCount } from '../../../core/audit/counts.ts';
import { type Html, percentOf, table } from './markup.ts';

export function causesChart(causes: readonly CauseCount[]): Html {
  const x = scaleLinear([0, Math.max(...causes.map(({ merges }) => merges))], [0, 100]);
  const rows = causes.map(
    ({
      title,
      finding,
      merges,
    }) => html`<tr><th scope="row">${title}</th><td><span class="badge ${finding}">${finding}</span></td><td>${merges}</td>
<td class="plot"><svg width="100%" height="14" aria-hidden="true"><rect class="${finding}" width="${percentOf(x(merges))}" height="14" rx="2"/></svg></td></tr>`,
  );
  return table('figures', ['Cause', 'Finding', 'Merges', ''], rows);
}
