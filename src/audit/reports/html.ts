// One self-contained page: no script, and nothing to fetch.
import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { sizeOf } from '../../core/audit/counts.ts';
import { FINDINGS, type Finding } from '../../core/audit/finding.ts';
import { plainText } from '../../core/text/escape.ts';
import { countOf, listOf } from '../../core/text/phrases.ts';
import type { Audit, Overview } from '../report.ts';
import { agentsChart } from './charts/agents.ts';
import { causesChart } from './charts/causes.ts';
import type { Html } from './charts/markup.ts';
import { STYLESHEET } from './charts/stylesheet.ts';
import { timelineChart } from './charts/timeline.ts';
import { mergesTable, pushesTable } from './tables.ts';
import { otherCountsOf, backtestOf, dayOf, notesOf, overviewOf, share, subjectOf } from './wording.ts';

const MEANINGS: Readonly<Record<Finding, string>> = {
  clean: 'Every rule was met in time.',
  premature: 'Some rule was provably not met.',
  unknown: 'The evidence proves neither.',
};

/** A longer list starts folded. */
const MOST_UNFOLDED = 100;

export async function auditHtml(audit: Audit): Promise<string> {
  const digest = createHash('sha256').update(STYLESHEET).digest('base64');
  const subject = plainText(subjectOf(audit));
  const page = await html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${digest}'">
<meta name="referrer" content="no-referrer">
<title>Merge audit of ${subject}</title>
<style>${raw(STYLESHEET)}</style>
</head>
<body>
<main>
<header><p class="eyebrow">Headlock merge audit</p><h1>${subject}</h1>
<p class="quiet">${countOf(audit.merges.length, 'merge')} from ${dayOf(audit.since)} to ${dayOf(audit.until)}, each judged as of its own moment. Days are in UTC.</p></header>
${notices(audit)}
${auditOverview(overviewOf(audit))}
${auditLists(audit)}
</main>
</body>
</html>
`;
  return page.toString();
}

function notices(audit: Audit): Html {
  const backtest = backtestOf(audit);
  return html`${audit.problems.map(({ repo, message }) => html`<p class="notice unknown"><b>The audit of ${repo} is unfinished, so merges may be missing.</b> ${plainText(message)}</p>`)}
${backtest ? html`<p class="notice">${plainText(backtest)}</p>` : ''}`;
}

/** The counts and the charts. Like every piece, it needs only STYLESHEET. */
export function auditOverview(overview: Overview): Html {
  const { merges, causes, agents } = overview;
  const asides = otherCountsOf(overview);
  return html`${countTiles(overview)}
${asides.length > 0 ? html`<p class="quiet">Also: ${listOf(asides)}.</p>` : ''}
${merges.length > 0 ? card('Merges over time', timelineChart(merges, overview)) : ''}
${causes.length > 0 ? card('Causes', causesChart(causes), 'A merge with several causes counts under each.') : ''}
${agents.length > 0 ? agentsCard(overview) : ''}`;
}

export function agentsCard({ merges, agents }: Overview): Html {
  const attributed = agents.reduce((sum, each) => sum + each.clean + each.premature + each.reverted + each.unknown, 0);
  const unattributed = sizeOf(merges) - attributed;
  const note = `The share of merges that were clean and not reverted: the posterior mean and its central 90% interval. Unknown merges are in neither.${unattributed > 0 ? ` No agent is known for ${countOf(unattributed, 'merge')}.` : ''}`;
  return card('Agents', agentsChart(agents), note);
}

function auditLists(audit: Audit): Html {
  const { merges, directPushes } = audit;
  const noted = merges.filter((merge) => notesOf(merge).length > 0);
  const rest = merges.filter((merge) => notesOf(merge).length === 0);
  const folded = (title: string, { length }: readonly unknown[], most: number, list: Html): Html | '' =>
    length > 0
      ? html`<details class="card"${length <= most ? raw(' open') : ''}><summary><h2>${title}</h2> <span class="quiet">${length}</span></summary>${list}</details>`
      : '';
  return html`${folded('Merges to look at', noted, MOST_UNFOLDED, mergesTable(noted, audit))}
${folded('Direct pushes', directPushes, MOST_UNFOLDED, pushesTable(directPushes))}
${folded('Merges with nothing to note', rest, 0, mergesTable(rest, audit))}`;
}

function countTiles({ counts, merges }: Overview): Html {
  const tiles = FINDINGS.map(
    (finding) => html`<div class="card tile ${finding}"><h2 class="key">${finding}</h2>
<p><strong>${counts[finding]}</strong> <span class="quiet">${merges.length > 0 ? share(counts[finding] / sizeOf(merges)) : ''}</span></p><small>${MEANINGS[finding]}</small></div>`,
  );
  return html`<section class="tiles">${tiles}</section>`;
}

export function card(title: string, content: Html, note?: string): Html {
  return html`<section class="card"><h2>${title}</h2>${note ? html`<small>${note}</small>` : ''}${content}</section>`;
}
