// What `policy init` and `doctor` both read: the forge's settings, and a few real pull requests.
import type { Evidence } from '../../core/evidence/evidence.ts';
import type { Part } from '../../core/evidence/part.ts';
import type { Needs } from '../../core/policy/needs.ts';
import { isPolicyOrNearMiss, POLICY_PATHS, type PolicySource, repositorySource } from '../../core/policy/source.ts';
import { type Instant, instantOf } from '../../core/time.ts';
import { observe } from '../../forges/collecting.ts';
import { readCredential } from '../../forges/credentials.ts';
import type { Connection, Reader } from '../../forges/forge.ts';
import { connect, connectSettings } from '../../forges/index.ts';
import type { Environment } from '../../forges/site.ts';
import type { ListedChange, RepoSettings } from '../../forges/settings.ts';
import { collectEvidence } from '../collect/evidence.ts';
import { offered } from '../collect/sources.ts';
import { locateRepo } from '../target.ts';

export interface SetupOptions {
  /** Where tokens and hosts come from. Default: the process's environment. */
  readonly env?: Environment;
  /** The clone to use when no target is given. Default: the working folder. */
  readonly cwd?: string;
}

export interface Repository {
  readonly connection: Connection;
  readonly reader: Reader;
  readonly settings: RepoSettings;
}

export interface SampledPullRequest {
  readonly evidence: Evidence;
  /** Null for an open pull request. */
  readonly mergedAt: Instant | null;
}

export async function openRepository(
  target: string | undefined,
  { env = process.env, cwd }: SetupOptions,
): Promise<Repository> {
  const site = await locateRepo(target, env, cwd);
  const connection = { site, env, credential: await readCredential(site, env) };
  const [reader, settings] = await Promise.all([
    connect(site, env, connection.credential),
    connectSettings(connection),
  ]);
  return { connection, reader, settings };
}

export async function readOwnPolicy({ reader }: Repository): Promise<PolicySource> {
  const file = await observe(async () => {
    const commit = await reader.defaultTip(reader.site.repo);
    const texts = await Promise.all(POLICY_PATHS.map((path) => reader.readFile(reader.site.repo, path, commit)));
    const text = texts.find((each) => each !== null) ?? null;
    if (text !== null) return { commit, text, found: POLICY_PATHS.filter((_path, index) => texts[index] !== null) };
    // The policy is proven absent. If the tree is too large to list, only a misnamed policy goes unreported.
    const paths = await observe(async () => offered(reader.listFiles)(commit));
    return { commit, text, found: paths.observed ? paths.value.filter(isPolicyOrNearMiss) : [] };
  });
  return repositorySource(file);
}

/** The evidence of each pull request, as `check` would collect it. */
export function readSamples(
  { reader, connection: { env } }: Repository,
  changes: Promise<readonly ListedChange[]>,
  needs: Promise<Needs>,
): Promise<Part<SampledPullRequest[]>> {
  const readAt = instantOf(Date.now());
  const read = async ({ number, mergedAt }: ListedChange): Promise<SampledPullRequest> => {
    const reading = await reader.readChange(number);
    return { mergedAt, evidence: await collectEvidence({ reader, reading, env, readAt }, await needs) };
  };
  return observe(async () => Promise.all((await changes).map(read)));
}
