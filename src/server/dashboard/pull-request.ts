import { html } from 'hono/html';
import type { Decision } from '../../core/decide.ts';
import type { Outcome } from '../../core/result.ts';
import { plainText } from '../../core/text/escape.ts';
import { shortSha } from '../../core/text/phrases.ts';
import { forgeOf } from '../../forges/table.ts';
import { ledgerRepo, RECEIPT } from '../../gate/merge/records.ts';
import { card } from '../../audit/reports/html.ts';
import type { Html } from '../../audit/reports/charts/markup.ts';
import type { EvidenceRow } from '../../gate/check/evidence-rows.ts';
import { describePolicy, type ResultRow, rowsOf } from '../../gate/check/rows.ts';
import type { Service } from '../service.ts';
import type { PullRequestKey } from '../store/tables.ts';
import { type PullRequestView, viewPullRequest } from '../store/views.ts';
import { badge, type DashboardPage, time } from './layout.ts';
import { receiptRow } from './merges.ts';

const MAX_EVIDENCE_ROWS = 500;
const MAX_DEPTH = 4;

export async function pullRequestPage({ store, ledger }: Service, key: PullRequestKey): Promise<DashboardPage | null> {
  const view = await viewPullRequest(store, key);
  if (!view) return null;
  const { decision, evidence, act, history } = view;
  const { change } = decision;
  const ofNumber = await ledger.list(RECEIPT, {
    repo: [key.repo, ledgerRepo(change)],
    number: key.number,
    newestFirst: true,
    limit: 10,
  });
  const receipts = ofNumber.filter(
    ({ repo, body }) => repo === key.repo || body.url.toLowerCase() === change.url.toLowerCase(),
  );
  const body = html`${header(decision)}
${act && change.state === 'open' ? writerNotice(act) : ''}
${receipts.length > 0 ? html`<section class="card flush"><ul class="rows">${receipts.map(receiptRow)}</ul></section>` : ''}
${change.state === 'open' ? rules(decision) : ''}
${evidenceCard(
  'Evidence used',
  evidence.filter((row) => !row.discarded),
  'Current for this head. A rule may ask more of it, as its result says.',
)}
${evidenceCard(
  'Evidence discarded',
  evidence.filter((row) => row.discarded),
  'Stale, replaced or unread. Where a rule carries an approval over, its result says so.',
)}
${card('History', html`<ul class="rows steps">${history.map(step)}</ul>`)}`;
  return { title: `${change.repo} #${change.number}`, tab: 'Pull requests', body };
}

function header({ change, verdict, head }: Decision): Html {
  const { repo, number, title, author, base, state, url, forge } = change;
  return html`<header><p class="eyebrow">${repo} #${number}</p><h1>${plainText(title)}</h1>
<p class="quiet facts">${badge(state === 'open' ? verdict : state)} Head <code>${shortSha(head)}</code> by ${plainText(author.login)} into <code>${plainText(base)}</code>. <a href="${url}">Open on ${forgeOf({ forge }).capabilities.title}</a></p></header>`;
}

function writerNotice({ status, message, next }: Outcome): Html {
  return html`<p class="notice ${status === 'failed' ? 'none' : status}"><b>Merging:</b> ${plainText(message)} ${plainText(next ?? '')}</p>`;
}

function rules(decision: Decision): Html {
  const { policy, decidedAt, retryAt } = decision;
  const timer = retryAt ? html` It is read again at ${time(retryAt)}.` : '';
  return card(
    'Rules',
    html`<small>Decided at ${time(decidedAt)} UTC under ${plainText(describePolicy(policy))}.${timer}</small>
<ul class="rows tree">${rowsOf(decision).map(rule)}</ul>`,
  );
}

function rule({ depth, id, status, message, advice }: ResultRow): Html {
  const next = advice ? html`<small>Next: ${plainText(advice.next)} <code>${advice.code}</code></small>` : '';
  return html`<li class="depth-${Math.min(depth, MAX_DEPTH)}">${badge(status)}<div>${id ? html`<b>${plainText(id)}</b> ` : ''}${plainText(message)}${next}</div></li>`;
}

function evidenceCard(title: string, rows: readonly EvidenceRow[], note: string): Html | '' {
  if (rows.length === 0) return '';
  const shown = rows
    .slice(0, MAX_EVIDENCE_ROWS)
    .map(
      ({ kind, name, state, at, discarded }) =>
        html`<li class="${discarded ? 'discarded' : ''}">${badge(state)}<div><span class="quiet">${kind}</span> ${plainText(name)}${discarded ? html`<small>It ${plainText(discarded)}.</small>` : ''}</div>${at ? time(at) : ''}</li>`,
    );
  const rest = rows.length - shown.length;
  return card(title, html`<ul class="rows">${shown}</ul>`, rest > 0 ? `${note} ${rest} more are not shown.` : note);
}

function step({ at, head, what, message }: PullRequestView['history'][number]): Html {
  return html`<li>${badge(what === 'none' ? 'not-merged' : what)}<div>${plainText(message)}<small>Head <code>${shortSha(head)}</code></small></div>${time(at)}</li>`;
}
