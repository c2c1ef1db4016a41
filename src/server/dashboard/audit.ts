// What `headlock audit` has stored in the same ledger, in the charts of its own report.
import { html } from 'hono/html';
import { countOf } from '../../core/text/phrases.ts';
import { instantOf } from '../../core/time.ts';
import { type Audit, auditReport } from '../../audit/report.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import { agentsCard, auditOverview, card } from '../../audit/reports/html.ts';
import { mergesTable } from '../../audit/reports/tables.ts';
import { notesOf } from '../../audit/reports/wording.ts';
import { heading, type Page } from './layout.ts';

const DAYS = 30;
const MAX_MERGES = 100;
/** A report reads every finding, so visitors share one for a while. */
const KEEP_MS = 60_000;

const NONE = html`<p class="notice">The ledger has no audited merge of the last ${DAYS} days. With the same <code>HEADLOCK_LEDGER</code>, run: <code>headlock audit REPO_URL</code></p>`;

export function auditPages(ledger: Entries): Record<'findings' | 'agents', () => Promise<Page>> {
  let kept: Promise<Audit> | null = null;
  function report(): Promise<Audit> {
    const forget = (): void => void (kept = null);
    return (kept ??= readAudit(ledger).then(
      (audit) => {
        setTimeout(forget, audit.merges.length > 0 ? KEEP_MS : 0).unref();
        return audit;
      },
      (error: unknown) => {
        forget();
        throw error;
      },
    ));
  }
  return { findings: () => report().then(findingsPage), agents: () => report().then(agentsPage) };
}

async function readAudit(ledger: Entries): Promise<Audit> {
  // An audit files a repository under its URL, and the writer under its name.
  const repositories = (await ledger.repositories()).filter((repo) => repo.includes('://'));
  return auditReport(ledger, { repositories, since: instantOf(Date.now() - DAYS * 86_400_000) });
}

function findingsPage(audit: Audit): Page {
  const { merges } = audit;
  const noted = merges.filter((merge) => notesOf(merge).length > 0);
  const newest = mergesTable(noted.slice(-MAX_MERGES), audit);
  const list = noted.length > 0 ? card('Merges to look at', newest, `The newest first, up to ${MAX_MERGES}.`) : '';
  const note = `${countOf(merges.length, 'merge')} of the last ${DAYS} days, each judged as of its own moment.`;
  const body = merges.length > 0 ? html`${auditOverview({ ...audit, agents: [] })}${list}` : NONE;
  return { title: 'Audit', tab: 'Audit', body: html`${heading('Audit', note)}${body}` };
}

function agentsPage(audit: Audit): Page {
  const unknown = html`<p class="notice">No audited merge names its agent. To add one, run: <code>headlock record</code></p>`;
  const body = audit.agents.length > 0 ? agentsCard(audit) : audit.merges.length > 0 ? unknown : NONE;
  const note = `How each agent's audited merges of the last ${DAYS} days turned out.`;
  return { title: 'Agents', tab: 'Agents', body: html`${heading('Agents', note)}${body}` };
}
