// What `headlock audit` has stored in the same ledger, in the charts of its own report.
import { html } from 'hono/html';
import pLimit from 'p-limit';
import { countOf } from '../../core/text/phrases.ts';
import { sizeOf } from '../../core/audit/counts.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { mergesToLookAt, readOverview } from '../../audit/summary/overview.ts';
import type { Ledger } from '../../store/ledger/ledger.ts';
import { agentsCard, auditOverview, card } from '../../audit/reports/html.ts';
import { mergesTable } from '../../audit/reports/tables.ts';
import { heading, type DashboardPage } from './layout.ts';

const DAYS = 30;
const MAX_MERGES = 100;

const NONE = html`<p class="notice">The ledger has no audited merge of the last ${DAYS} days. With the same <code>HEADLOCK_LEDGER</code>, run: <code>headlock audit REPO_URL</code></p>`;

export function auditPages(ledger: Ledger): Record<'findings' | 'agents', () => Promise<DashboardPage>> {
  // Visitors take turns, so that only the first brings the summary up to date.
  const inTurn = pLimit(1);
  const since = (): Instant => instantOf(Date.now() - DAYS * 86_400_000);
  return {
    findings: () => inTurn(() => findingsPage(ledger, since())),
    agents: () => inTurn(() => agentsPage(ledger, since())),
  };
}

async function findingsPage(ledger: Ledger, since: Instant): Promise<DashboardPage> {
  const overview = await readOverview(ledger, since);
  const noted = await mergesToLookAt(ledger, since, MAX_MERGES);
  const newest = mergesTable(noted, overview);
  const list = noted.length > 0 ? card('Merges to look at', newest, `The newest first, up to ${MAX_MERGES}.`) : '';
  const merges = sizeOf(overview.merges);
  const note = `${countOf(merges, 'merge')} of the last ${DAYS} days, each judged as of its own moment.`;
  const body = merges > 0 ? html`${auditOverview({ ...overview, agents: [] })}${list}` : NONE;
  return { title: 'Audit', tab: 'Audit', body: html`${heading('Audit', note)}${body}` };
}

async function agentsPage(ledger: Ledger, since: Instant): Promise<DashboardPage> {
  const overview = await readOverview(ledger, since);
  const unknown = html`<p class="notice">No audited merge names its agent. To add one, run: <code>headlock record</code></p>`;
  const body = overview.agents.length > 0 ? agentsCard(overview) : overview.merges.length > 0 ? unknown : NONE;
  const note = `How each agent's audited merges of the last ${DAYS} days turned out.`;
  return { title: 'Agents', tab: 'Agents', body: html`${heading('Agents', note)}${body}` };
}
