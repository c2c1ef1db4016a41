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
import { openExistingLedger, openLedger } from '../store/ledger/open.ts';
import { noLedger, timeOf } from '../gate/ledger/index.ts';
import { expectValid, loadPolicy, readPolicyFile } from '../gate/policy/load.ts';
import type { PinReader } from '../gate/policy/pinned.ts';
import { locateRepo } from '../gate/target.ts';
import { Archive } from './archive.ts';
import { type FindingEntry, findingKind, markKind } from './findings.ts';
import { type Audit, auditReport } from './report.ts';
import { type UpdateOptions, updateRepository } from './repository.ts';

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
    const urls = [...named, ...(options.all ? await auditedRepositories(ledger) : [])];
    if (urls.length === 0) throw new HeadlockError('The ledger holds no audit yet.', "Give a repository's URL.");
    return auditAll(ledger, urls, source, { ...options, env, since });
  };
  if (options.ledger) return run(options.ledger);
  const ledger = await (options.offline || named.length === 0 ? openExistingLedger : openLedger)(env);
  if (!ledger) throw noLedger(env);
  return run(ledger).finally(() => ledger.close());
}

/** The URL of each repository that the ledger holds an audit of. */
async function auditedRepositories(ledger: Entries): Promise<string[]> {
  const audited: string[] = [];
  for (const repo of await ledger.repositories())
    if (await ledger.last([markKind, findingKind], { repo })) audited.push(repo);
  return audited;
}

async function expectAudited(ledger: Entries, repo: string, since: Instant): Promise<void> {
  const from = (await ledger.last(markKind, { repo }))?.body.since;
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
  urls: readonly string[],
  source: PolicySource | undefined,
  options: AuditOptions & { readonly env: Environment; readonly since: Instant },
): Promise<Audit> {
  const { env, since, offline, credentialFor } = options;
  const spellings = new Map(urls.toReversed().map((url) => [url.toLowerCase(), url]));
  const repositories = [...spellings.keys()].toSorted();
  const trials = new Map<string, Policy>();
  const findings = new Map<string, FindingEntry[] | undefined>();
  const problems = new Map<string, HeadlockError>();

  async function update(repo: string): Promise<void> {
    if (source) trials.set(repo, await loadPolicy(source, offlineReader(repo)));
    if (offline) return expectAudited(ledger, repo, since);
    const site = parseRepoUrl(spellings.get(repo) ?? repo, env);
    const archive = await Archive.open(site, { ...options, credential: await credentialFor?.(site) });
    if (source) trials.set(repo, await loadPolicy(source, archive.reader));
    findings.set(repo, await updateRepository(ledger, archive, { ...options, trial: trials.get(repo) }));
  }

  await pLimit(REPOSITORIES_AT_ONCE).map(repositories, (repo) =>
    update(repo).catch((error: unknown) => {
      if (!(error instanceof HeadlockError)) throw error;
      problems.set(repo, error);
    }),
  );
  const report = await auditReport(ledger, { repositories, since, trials, findings });
  const [first] = problems.values();
  // Three zeros would read as good news.
  if (first && problems.size === repositories.length && report.merges.length === 0) throw first;
  return { ...report, problems: [...problems].map(([repo, { message, next }]) => ({ repo, message, next })) };
}

/** Gives a policy's floors from the cache alone. */
function offlineReader(repo: string): PinReader {
  return {
    site: { baseUrl: new URL(repo).origin },
    readFile: () => Promise.reject(new HeadlockError('it is not in the cache.', 'Run once without --offline.')),
  };
}
