// Audits past merges: collect each one's evidence, rewind it, decide, and record the finding.
import pLimit from 'p-limit';
import { HeadlockError } from '../core/errors.ts';
import type { Policy } from '../core/policy/policy.ts';
import type { PolicySource } from '../core/policy/source.ts';
import { type Instant, instantOf, isAfter } from '../core/time.ts';
import type { Credential } from '../forges/forge.ts';
import { type Environment, repoUrl, type Site } from '../forges/site.ts';
import { parseRepoUrl, parseWebUrl } from '../forges/urls.ts';
import type { Entries } from '../store/ledger/ledger.ts';
import { noLedger, openExistingLedger, openLedger } from '../store/ledger/open.ts';
import { timeOf } from '../gate/ledger/index.ts';
import { Repositories } from '../gate/ledger/repositories.ts';
import { repoKey } from '../forges/repo-key.ts';
import { expectValid, loadPolicy, readPolicyFile } from '../gate/policy/load.ts';
import type { PinReader } from '../gate/policy/pinned.ts';
import { locateRepo } from '../gate/target.ts';
import { Archive } from './archive.ts';
import { type FindingEntry, markKind } from './findings.ts';
import { identify } from './identify.ts';
import { type Audit, auditReport } from './report.ts';
import { type UpdateOptions, updateRepository } from './repository.ts';
import { refreshSummary } from './summary/index.ts';
import { auditedHomes, homeInLedger, locate, type Located, type Target } from './targets.ts';

const DEFAULT_SINCE = '30d';
const REPOSITORIES_AT_ONCE = 4;

export interface AuditOptions extends Omit<UpdateOptions, 'since' | 'trial'> {
  /** Where tokens, hosts and the ledger come from. Default: the process's environment. */
  readonly env?: Environment;
  /** The clone that is audited when no repository is named. */
  readonly cwd?: string;
  /** A duration, a day or a time. Default: 30d. */
  readonly since?: string;
  /** The path of a policy to backtest. */
  readonly policy?: string;
  /** Also every repository that the ledger holds an audit of. */
  readonly all?: boolean;
  /** Read only the ledger. */
  readonly offline?: boolean;
  /** An open ledger, which is left open, in place of the environment's. */
  readonly ledger?: Entries;
  /** In place of the environment's read token. */
  readonly credentialFor?: (site: Site) => Promise<Credential>;
}

/** Audits the repositories with these URLs, or with none the clone's, and records what it finds. */
export async function audit(targets: readonly string[], options: AuditOptions = {}): Promise<Audit> {
  const { env = process.env } = options;
  const since = timeOf(options.since ?? DEFAULT_SINCE);
  if (isAfter(since, instantOf(Date.now())))
    throw new HeadlockError(
      `--since ${options.since} is in the future.`,
      'Give an earlier day, or a duration such as 30d.',
    );
  const source =
    options.policy === undefined
      ? undefined
      : expectValid(await loadPolicy(await readPolicyFile(options.policy))).source;
  const named = await reposNamed(targets, options);
  const run = async (ledger: Entries): Promise<Audit> => {
    const repositories = await Repositories.read(ledger);
    const homes = options.all ? await auditedHomes(ledger, repositories) : [];
    const all = [...named.map((url) => ({ url })), ...homes.map((home) => ({ url: repositories.labelOf(home), home }))];
    if (all.length === 0) throw new HeadlockError('The ledger holds no audit yet.', "Give a repository's URL.");
    return auditAll(ledger, all, source, { ...options, env, since });
  };
  if (options.ledger) return run(options.ledger);
  const ledger = await (options.offline || named.length === 0 ? openExistingLedger : openLedger)(env);
  if (!ledger) throw noLedger(env);
  try {
    const report = await run(ledger);
    // Refresh now, so that the next verdict or dashboard page does not have to.
    if (!options.offline) await refreshSummary(ledger);
    return report;
  } finally {
    await ledger.close();
  }
}

async function expectAudited(ledger: Entries, filedUnder: string[], repo: string, since: Instant): Promise<void> {
  const from = (await ledger.last(markKind, { repo: filedUnder }))?.body.since;
  if (from && !isAfter(from, since)) return;
  throw from
    ? new HeadlockError(
        `The ledger's audit of ${repo} starts only at ${from}.`,
        'Give a later --since, or leave out --offline.',
      )
    : new HeadlockError(`The ledger holds no finished audit of ${repo}.`, 'Audit it once without --offline.');
}

/** Offline, no host needs to be set. */
async function reposNamed(
  targets: readonly string[],
  { env = process.env, cwd, all, offline }: AuditOptions,
): Promise<string[]> {
  if (targets.length === 0 && !all) return [repoUrl(await locateRepo(undefined, env, cwd))];
  return targets.map((target) => {
    if (!offline) return repoUrl(parseRepoUrl(target, env));
    const { origin, pathname } = parseWebUrl(target);
    return origin + pathname.replace(/(\.git)?\/?$/, '');
  });
}

async function auditAll(
  ledger: Entries,
  targets: readonly Target[],
  source: PolicySource | undefined,
  options: AuditOptions & { readonly env: Environment; readonly since: Instant },
): Promise<Audit> {
  const { since, offline } = options;
  const before = await Repositories.read(ledger);
  const audited = await auditedHomes(ledger, before);
  const located = new Map<string, Located>();
  const trials = new Map<string, Policy>();
  const findings = new Map<string, FindingEntry[] | undefined>();
  const problems = new Map<string, { url: string; error: HeadlockError }>();
  const homes = new Set<string>();
  const noting =
    (home: string, url: string) =>
    (error: unknown): void => {
      if (!(error instanceof HeadlockError)) throw error;
      homes.add(home);
      problems.set(home, { url: url.toLowerCase(), error });
    };

  /** Several targets may turn out to be one repository. */
  async function find(target: Target, home: string): Promise<void> {
    if (offline || target.home) homes.add(home);
    if (source) trials.set(home, await loadPolicy(source, offlineReader(target.url)));
    if (offline) return expectAudited(ledger, before.filedUnder(home), target.url.toLowerCase(), since);
    const found = await locate(target, options);
    const key = repoKey(found.site, found.info.id);
    located.set(key, {
      ...found,
      reachedBy: [...new Set([...(located.get(key)?.reachedBy ?? []), ...found.reachedBy])],
    });
  }
  async function update(key: string, { site, credential, info, reachedBy }: Located): Promise<void> {
    homes.add(key);
    const archive = await Archive.open(site, { ...options, credential });
    const repo = await identify(ledger, archive, info, reachedBy);
    if (source) trials.set(key, await loadPolicy(source, archive.reader));
    findings.set(key, await updateRepository(ledger, archive, repo, { ...options, trial: trials.get(key) }));
  }

  const limit = pLimit(REPOSITORIES_AT_ONCE);
  await limit.map(targets, (target) => {
    const home = homeInLedger(target, before, audited);
    return find(target, home).catch(noting(home, target.url));
  });
  await limit.map(located, ([key, found]) => update(key, found).catch(noting(key, repoUrl(found.site))));
  const report = await auditReport(ledger, { homes: [...homes], since, trials, findings });
  const failures = [...problems.values()].sort((a, b) => a.url.localeCompare(b.url));
  // A report of zero merges would look like good news.
  if (failures[0] && failures.length >= report.repositories.length && report.merges.length === 0)
    throw failures[0].error;
  return { ...report, problems: failures.map(({ url, error: { message, next } }) => ({ repo: url, message, next })) };
}

/** Gives a policy's base policies from the cache alone. */
function offlineReader(repo: string): PinReader {
  return {
    site: { baseUrl: new URL(repo).origin },
    readFile: () => Promise.reject(new HeadlockError('it is not in the cache.', 'Run once without --offline.')),
  };
}
