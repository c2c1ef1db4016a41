// Turns a case's few facts into full evidence. Anything left out passes: no conflict, no open thread.
import type { Account, Change, Check, Evidence, Facts, Post, Review } from '../../core/evidence/evidence.ts';
import { observed, unobserved } from '../../core/evidence/part.ts';
import { allUnobserved } from '../../core/evidence/all-parts.ts';
import type { Sha } from '../../core/evidence/sha.ts';
import { changedFile } from '../../core/policy/condition-decoys.ts';
import { REVIEWERS, slugOf } from '../../core/reviewers/index.ts';
import { sampleFormalReview } from '../../core/reviewers/sample.ts';
import { olderHead } from '../../core/rules/decoy.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { DEFAULT_FORGE } from '../../forges/table.ts';
import type { CaseFacts } from './schema.ts';

const HEAD = 'c0ffee'.padEnd(40, '0') as Sha;
/** A Wednesday, so that a case's verdict does not depend on the day on which it runs. */
const USUAL_TIME = '2027-01-06T12:00:00Z';
const ACTIONS = { app: 'github-actions', appId: 15368 };
const NOT_STATED = unobserved('a case can give it only as saved evidence');

interface Times {
  readonly pushed: Instant;
  readonly reported: Instant;
}

export function evidenceOf(facts: CaseFacts): Evidence {
  const readAt = instantOf(Date.parse(facts.at ?? USUAL_TIME));
  const times = { pushed: instantOf(Date.parse(readAt) - 120_000), reported: instantOf(Date.parse(readAt) - 60_000) };
  const change: Change = {
    forge: DEFAULT_FORGE.name,
    url: 'https://github.com/example/case/pull/1',
    repo: 'example/case',
    defaultBranch: 'main',
    number: 1,
    title: facts.title ?? 'A change',
    author: accountOf(facts.author ?? 'author'),
    state: 'open',
    draft: facts.draft ?? false,
    fork: facts.fork ?? false,
    head: HEAD,
    headBranch: 'change',
    base: facts.base ?? 'main',
    openedAt: times.pushed,
  };
  const stated = Object.entries(partsOf(facts, change.author, times)).map(([name, value]) => [name, observed(value)]);
  const hidden = (facts.unobserved ?? []).map((name) => [name, unobserved('the case says so')]);
  return {
    ...allUnobserved(NOT_STATED),
    ...(Object.fromEntries([...stated, ...hidden]) as object),
    change,
    capabilities: DEFAULT_FORGE.capabilities,
    readAt,
  };
}

function accountOf(login: string): Account {
  return { login, id: null, bot: login.endsWith('[bot]') };
}

function partsOf(facts: CaseFacts, author: Account, times: Times): Partial<Facts> {
  const { files = [{ path: 'src/app.c', lines: 1 }], commits = [{ message: 'A change', signed: true }] } = facts;
  const { labels = [], teams = {} } = facts;
  return {
    mergeability: 'clean',
    branchTip: HEAD,
    history: { headArrivedAt: times.pushed, baseChangedAt: null },
    files: files.map(({ path, from, lines }) => changedFile(path, from, lines)),
    specialFiles: [],
    commits: commits.map(({ message, author: writer = author.login, signed }) => ({
      sha: HEAD,
      message,
      author: writer,
      authorEmail: `${writer}@example.com`,
      writers: [writer],
      signedBy: signed ? writer : null,
      merge: false,
    })),
    requiredChecks: [],
    threads: Array.from({ length: facts['open-threads'] ?? 0 }, () => ({ resolved: false, path: null })),
    labels: labels.map(({ name }) => name),
    labelEvents: labels.map(({ name, by }) => ({
      label: name,
      added: true,
      by: by ? accountOf(by) : author,
      at: times.reported,
    })),
    teams: Object.entries(teams).map(([name, members]) => ({ name: name.toLowerCase(), members: observed(members) })),
    codeowners: facts.codeowners ?? null,
    patches: null,
    proposedPolicy: null,
    behind: 0,
    ...reportsOf(facts, times),
  };
}

function reportsOf(facts: CaseFacts, { pushed, reported }: Times): Pick<Facts, 'checks' | 'reviews' | 'comments'> {
  const checks: Check[] = [];
  const reviews: Review[] = [];
  const comments: Post[] = [];
  const commitOf = (stale: boolean): Sha => (stale ? olderHead(HEAD) : HEAD);
  const post = (author: Account, body = ''): Post => ({ author, body, at: reported, editedAt: null, otherEditors: [] });
  const addReview = (written: Post, state: Review['state'], stale = false): void =>
    void reviews.push({ ...written, state, commit: commitOf(stale), sequence: reviews.length, canWrite: true });
  const addCheck = (
    fields: Pick<Check, 'name' | 'app' | 'appId' | 'workflow' | 'state' | 'outputTitle' | 'output'>,
  ): void => {
    const timing = {
      triggeredAt: pushed,
      startedAt: pushed,
      completedAt: fields.state === 'running' ? null : reported,
    };
    checks.push({ ...fields, ...timing, detail: fields.state, event: null, suite: null });
  };

  for (const [name, { state, app, workflow = null }] of Object.entries(facts.checks ?? {})) {
    const source = app === undefined ? ACTIONS : { app: String(app), appId: typeof app === 'number' ? app : null };
    addCheck({ name, state, workflow, ...source });
  }
  for (const { by, stale } of facts.approvals ?? []) addReview(post(accountOf(by)), 'approved', stale);
  for (const by of facts['changes-requested'] ?? []) addReview(post(accountOf(by)), 'changes-requested');
  for (const { by, account, stale, findings, risk, score = findings > 0 ? 3 : 5 } of facts['ai-reviews'] ?? []) {
    const known = REVIEWERS.find(({ name }) => name === by);
    const author = account === undefined && known?.bot ? { ...known.bot, bot: true } : accountOf(account ?? by);
    const opinion = { commit: commitOf(stale), findings, score, risk };
    const { comments: bodies = [], review, check } = known?.sample(opinion) ?? sampleFormalReview(opinion);
    comments.push(...bodies.map((body) => post(author, body)));
    if (review) addReview(post(author, review.body), review.state, stale);
    // A check on an older head is not on this one.
    if (check && !stale) addCheck({ ...check, app: slugOf(author.login), appId: 0, workflow: null });
  }
  return { checks, reviews, comments };
}
