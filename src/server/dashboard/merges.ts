import { html } from 'hono/html';
import { plainText } from '../../core/text/escape.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { RECEIPT } from '../../gate/merge/records.ts';
import { RECEIPT_PREDICATE } from '../../gate/receipt/predicate.ts';
import type { EntryOf } from '../../store/ledger/entry.ts';
import type { Entries } from '../../store/ledger/ledger.ts';
import type { Html } from '../../audit/reports/charts/markup.ts';
import { envelopeText, openStatement } from '../../store/signing/envelope.ts';
import { badge, heading, type DashboardPage, time } from './layout.ts';
import { pullRequestPath } from './paths.ts';

const MAX_MERGES = 100;

export async function mergesPage(ledger: Entries): Promise<DashboardPage> {
  const rows: Html[] = [];
  // One at a time: a receipt holds all of its evidence.
  for await (const entry of ledger.entries(RECEIPT, { newestFirst: true, limit: MAX_MERGES }))
    rows.push(receiptRow(entry));
  const note = html`What the writer merged or queued, up to the last ${MAX_MERGES}. To replay one: <code>headlock receipt verify FILE --key KEY</code>`;
  const list = html`<section class="card flush"><ul class="rows">${rows}</ul></section>`;
  const none = html`<p class="notice">Nothing is merged yet. That takes <code>mode: enforce</code>, a grant and the writer's credential.</p>`;
  return { title: 'Merges', tab: 'Merges', body: html`${heading('Merges', note)}${rows.length > 0 ? list : none}` };
}

export function receiptRow({ seq, at, body }: EntryOf<typeof RECEIPT>): Html {
  const download = html`<a href="/receipts/${seq}">Receipt ${seq}</a>`;
  const opened = openStatement(RECEIPT_PREDICATE, envelopeText(body.envelope));
  if (!opened.ok) return html`<li>${badge('unknown')}<div>${download} ${opened.reason}.</div>${time(at)}</li>`;
  const { action, head, commit, into, base, grant, saved } = opened.statement.predicate;
  const { change } = saved.evidence;
  // The repository may have been renamed since.
  const link = pullRequestPath(change) + (change.repoId ? `?id=${encodeURIComponent(change.repoId)}` : '');
  return html`<li>${badge(action)}<div><a class="title" href="${link}">${plainText(change.title)}</a>
<p><code>${shortSha(head)}</code> into ${plainText(into ?? base.branch)}${commit ? html` as <code>${shortSha(commit)}</code>` : ''}, under the grant ${plainText(grant.id)}. ${download}</p>
<small>${plainText(change.repo)} #${change.number} by ${plainText(change.author.login)}</small></div>${time(at)}</li>`;
}
