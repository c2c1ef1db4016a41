import { html } from 'hono/html';
import { plainText } from '../../core/text/escape.ts';
import type { Instant } from '../../core/time.ts';
import type { Html } from '../../audit/reports/charts/markup.ts';

const TABS = { 'Pull requests': '/', Merges: '/merges', Audit: '/audit', Agents: '/agents' };

export interface DashboardPage {
  readonly title: string;
  /** Null before the login, when no tab is shown. */
  readonly tab: keyof typeof TABS | null;
  readonly body: Html;
}

export const NOT_FOUND: DashboardPage = {
  title: 'Not found',
  tab: 'Pull requests',
  body: html`${heading('Not found', 'A pull request has a page from its first judgement until 30 days after it is closed.')}`,
};

export function layout({ title, tab, body }: DashboardPage): Html {
  const tabs = Object.entries(TABS).map(
    ([name, path]) => html`<a href="${path}" aria-current="${name === tab ? 'page' : 'false'}">${name}</a>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${plainText(title)} · Headlock</title>
<link rel="stylesheet" href="/style.css">
</head>
<body>
<div class="bar"><nav><b>Headlock</b>${tab ? tabs : ''}</nav></div>
<main>${body}</main>
</body>
</html>`;
}

export function loginPage(next: string, wasWrong: boolean): DashboardPage {
  const body = html`<form class="card login" method="post" action="/login"><h1>Log in</h1>
<label for="token">Login token <small>The value of <code>HEADLOCK_DASHBOARD_TOKEN</code>.</small></label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
${wasWrong ? html`<p class="notice failed" role="alert">That is not the token.</p>` : ''}
<input type="hidden" name="next" value="${next}"><button>Log in</button></form>`;
  return { title: 'Log in', tab: null, body };
}

export function heading(title: string, note: string | Html): Html {
  return html`<header><h1>${plainText(title)}</h1><p class="quiet">${note}</p></header>`;
}

/** `word` is one of Headlock's own, as it also picks the colour. */
export function badge(word: string): Html {
  return html`<span class="badge ${word}">${word.replaceAll('-', ' ')}</span>`;
}

export function time(at: Instant): Html {
  return html`<time datetime="${at}">${new Date(at).toISOString().slice(0, 16).replace('T', ' ')}</time>`;
}
