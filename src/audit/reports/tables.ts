// An audit's lists, as pieces of a page.
import { html } from 'hono/html';
import { plainText } from '../../core/text/escape.ts';
import { shortSha } from '../../core/text/phrases.ts';
import type { Audit, AuditedMerge } from '../report.ts';
import { type Html, table } from './charts/markup.ts';
import { agentName, changeName, dayOf, notesOf } from './wording.ts';

export function mergesTable(merges: readonly AuditedMerge[], audit: Pick<Audit, 'repositories'>): Html {
  const rows = merges.toReversed().map((merge) => {
    const { finding, url, title, mergedAt, mergedBy, attribution } = merge;
    const notes = notesOf(merge).map((note) => html`<li><b>${note.title}.</b> ${plainText(note.message)}</li>`);
    const agent = attribution.by
      ? html`${plainText(agentName(merge))}<small>by ${attribution.by}</small>`
      : html`<span class="quiet" title="${plainText(attribution.reason)}">unattributed</span>`;
    return html`<tr><td><span class="badge ${finding}">${finding}</span></td>
<td class="wide"><a href="${url}">${changeName(merge, audit)}</a> ${plainText(title)}${notes.length > 0 ? html`<ul class="notes">${notes}</ul>` : ''}</td>
<td class="name">${agent}</td>
<td><time datetime="${mergedAt}" title="${mergedAt}">${dayOf(mergedAt)}</time>${mergedBy ? html`<small>by ${plainText(mergedBy)}</small>` : ''}</td></tr>`;
  });
  return table('list', ['Finding', 'Change', 'Agent', 'Merged'], rows);
}

export function pushesTable(pushes: Audit['directPushes']): Html {
  const rows = pushes.toReversed().map(
    ({ url, commit, headline, author, at }) => html`<tr><td><a href="${url}"><code>${shortSha(commit)}</code></a></td>
<td class="wide">${plainText(headline)}</td><td class="name">${plainText(author)}</td><td><time datetime="${at}">${dayOf(at)}</time></td></tr>`,
  );
  return table('list', ['Commit', 'Subject', 'Author', 'Date'], rows);
}
