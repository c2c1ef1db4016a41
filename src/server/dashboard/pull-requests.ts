import { html } from 'hono/html';
import * as z from 'zod';
import type { Verdict } from '../../core/decide.ts';
import { plainText } from '../../core/text/escape.ts';
import { truncated } from '../../core/text/phrases.ts';
import type { Html } from '../../audit/reports/charts/markup.ts';
import { listRepos, type RepoState } from '../store/repositories.ts';
import type { Store } from '../store/tables.ts';
import { countByVerdict, type Listed, listPullRequests } from '../store/views.ts';
import { badge, heading, type DashboardPage, time } from './layout.ts';
import { pullRequestPath } from './paths.ts';

const MEANINGS: Readonly<Record<Verdict, string>> = {
  hold: 'A rule failed, or its evidence is missing.',
  wait: 'Evidence can still arrive.',
  allow: 'Every rule passed on the head.',
};
const VERDICTS = ['hold', 'wait', 'allow'] as const;
const [ROWS_A_VERDICT, ROWS_A_PAGE] = [15, 100];
const MAX_NOTICES = 10;

const Query = z.object({
  verdict: z.enum(VERDICTS).optional(),
  repo: z
    .string()
    .regex(/^[\w./-]+$/)
    .toLowerCase()
    .optional(),
  page: z.coerce.number().int().min(1).max(100_000).default(1),
});

/** The newest few of each verdict, or a page of one verdict. */
export async function pullRequestsPage(store: Store, query: unknown): Promise<DashboardPage | null> {
  const { verdict: only, repo, page = 1 } = Query.safeParse(query).data ?? {};
  const counts = await countByVerdict(store, repo);
  const link = (verdict: Verdict, to = 1): string => `/?verdict=${verdict}${repo ? `&repo=${repo}` : ''}&page=${to}`;
  const [limit, offset] = only ? [ROWS_A_PAGE, (page - 1) * ROWS_A_PAGE] : [ROWS_A_VERDICT, 0];

  async function section(verdict: Verdict): Promise<Html | ''> {
    const listed = await listPullRequests(store, { verdict, repo, offset, limit });
    if (listed.length === 0) return '';
    const left = counts[verdict] - offset - listed.length;
    const more = left > 0 ? html`<a class="more" href="${link(verdict, only ? page + 1 : 1)}">${left} more</a>` : '';
    return html`<section class="card flush"><ul class="rows">${listed.map(row)}</ul>${more}</section>`;
  }

  const tiles = VERDICTS.map(
    (
      verdict,
    ) => html`<a class="card tile ${verdict}" href="${link(verdict)}" aria-current="${String(verdict === only)}">
<h2 class="key">${verdict}</h2><strong>${counts[verdict]}</strong><small>${MEANINGS[verdict]}</small></a>`,
  );
  const sections = await Promise.all((only ? [only] : VERDICTS).map(section));
  const failing = (await listRepos(store)).filter(({ failingSince }) => failingSince);
  const scope = repo || only ? html` <a href="/">Show all</a>` : '';
  const body = html`${heading(repo ? `Open pull requests of ${repo}` : 'Open pull requests', html`Each with its most severe reason. Times are in UTC.${scope}`)}
${failing.slice(0, MAX_NOTICES).map(failureNotice)}
<section class="tiles verdicts">${tiles}</section>
${sections.some(Boolean) ? sections : html`<p class="notice">No open pull request is listed. One appears with its first webhook, or with the next sweep of its repository.</p>`}`;
  return { title: 'Open pull requests', tab: 'Pull requests', body };
}

function failureNotice({ repo, lastError }: RepoState): Html {
  return html`<p class="notice unknown"><b>${repo.site.repo} cannot be read.</b> ${plainText(lastError?.message ?? '')}</p>`;
}

function row({ change, verdict, reason, act, at }: Listed): Html {
  const { repo, number, title, author, base } = change;
  return html`<li>${badge(verdict)}<div><a class="title" href="${pullRequestPath(change)}">${plainText(title)}</a>
<p>${plainText(truncated(verdict === 'allow' && act ? act.message : reason, 300))}</p>
<small><a href="/?repo=${repo}">${repo}</a> #${number} by ${plainText(author.login)} into ${plainText(base)}</small></div>${time(at)}</li>`;
}
