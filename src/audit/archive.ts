// A repository's merges, each opened as of its own time.
import { sha256 } from '../core/digest.ts';
import type { Commit, Evidence } from '../core/evidence/evidence.ts';
import type { Part } from '../core/evidence/part.ts';
import { Sha } from '../core/evidence/sha.ts';
import type { Policy } from '../core/policy/policy.ts';
import { type PolicyLookup, repositorySource } from '../core/policy/source.ts';
import { type Instant, instantOf, isAfter } from '../core/time.ts';
import { observe, valueOf } from '../forges/collecting.ts';
import { readCredential } from '../forges/credentials.ts';
import type { Credential, Reader } from '../forges/forge.ts';
import type { DefaultBranch, MergeHistory, Landing, Merge, MergedChange, MergedReading } from '../forges/history.ts';
import { expectShape } from '../forges/http/client.ts';
import { connect, connectHistory } from '../forges/index.ts';
import type { Environment, Site } from '../forges/site.ts';
import { collectEvidence, withUsualParts } from '../gate/collect/evidence.ts';
import { loadPolicy } from '../gate/policy/load.ts';
import { CommitGraph } from './branch.ts';
import { type RateLimitWait, waitingOutRateLimits } from './rate-limit-wait.ts';

export interface ArchiveOptions extends RateLimitWait {
  readonly env: Environment;
  /** In place of the environment's read token. */
  readonly credential?: Credential;
}

export interface MergeListing {
  readonly defaultBranch: DefaultBranch;
  /** Oldest first. */
  readonly merges: readonly Merge[];
  /** When the most recently updated merge was updated. */
  readonly newest: Instant | null;
}

export interface Opened {
  readonly description: string;
  readonly commits: Part<readonly Commit[]>;
  readonly landing: Part<Landing>;
  /** The policy in force at the merge. */
  readonly policy: Policy;
  /** Null where the head that was merged cannot be established. */
  readonly reading: MergedReading | null;
}

export class Archive {
  readonly reader: Reader;
  readonly history: MergeHistory;
  readonly graph: CommitGraph;
  /** The tips that merges left. No later merge's landing reaches past one. */
  readonly mergeCommits = new Set<string | null>();
  readonly #options: ArchiveOptions;
  readonly #policies = new Map<string, Policy>();

  static async open(site: Site, options: ArchiveOptions): Promise<Archive> {
    const { env } = options;
    const credential = options.credential ?? (await readCredential(site, env));
    return new Archive(await connect(site, env, credential), await connectHistory({ site, env, credential }), options);
  }

  constructor(reader: Reader, history: MergeHistory, options: ArchiveOptions) {
    this.reader = reader;
    this.history = history;
    this.graph = new CommitGraph(history);
    this.#options = options;
  }

  /** Lists merges until the rest were all updated before the time that `cutoff` returns. */
  async list(cutoff: (merges: readonly Merge[]) => Instant): Promise<MergeListing> {
    const first = await waitingOutRateLimits(() => this.history.listMerges(), this.#options);
    const byNumber = new Map<number, Merge>();
    const inOrder = (): Merge[] => [...byNumber.values()].sort(oldestFirst);
    for (let page = first; ; ) {
      for (const { updatedAt: _, ...merge } of page.merges) {
        byNumber.set(merge.number, merge);
        this.mergeCommits.add(merge.mergeCommit);
      }
      const { rest } = page;
      if (!rest || isAfter(cutoff([...byNumber.values()]), rest.updatedAt)) break;
      page = await waitingOutRateLimits(() => rest.read(), this.#options);
    }
    const newest = first.merges[0]?.updatedAt ?? first.rest?.updatedAt ?? null;
    return { defaultBranch: first.defaultBranch, merges: inOrder(), newest };
  }

  async open(merge: Merge, change: MergedChange, defaultBranch: DefaultBranch): Promise<Opened> {
    const commits = await observe(() => change.commits());
    const landing = await observe(() =>
      this.graph.fetchLanding(merge, valueOf(commits), (sha) => this.mergeCommits.has(sha)),
    );
    const policyFile = await observe(async (): Promise<PolicyLookup> => {
      // One second earlier, so that a merge into a branch that is now the default one cannot bring its own policy.
      const before = instantOf(Date.parse(merge.mergedAt) - 1000);
      const tip =
        merge.base === defaultBranch.name ? valueOf(landing).onto : await this.graph.tipAt(defaultBranch, before);
      return this.history.readPolicy(expectShape(Sha, tip));
    });
    const [policy, reading] = await Promise.all([this.#compile(policyFile), change.open(landing, policyFile)]);
    return { description: change.description, commits, landing, policy, reading };
  }

  /** The evidence as the forge shows it today, with what other policies are likely to need. */
  collect(reading: MergedReading, { needs }: Policy): Promise<Evidence> {
    const usual = withUsualParts(needs);
    const sources = { reader: this.reader, reading, env: this.#options.env, readAt: reading.asOf };
    return collectEvidence(sources, { ...usual, parts: new Set([...usual.parts, 'labelEvents']) });
  }

  async #compile(file: Part<PolicyLookup>): Promise<Policy> {
    const source = repositorySource(file);
    if (!source.text.observed) return loadPolicy(source);
    const key = JSON.stringify([source.origin, source.path, source.rivals, sha256(source.text.value)]);
    const policy = this.#policies.get(key) ?? (await loadPolicy(source, this.reader));
    if (policy.faults.every(({ code }) => code !== 'evidence-unobserved')) this.#policies.set(key, policy);
    const { commit } = source;
    return { ...policy, identity: { ...policy.identity, commit }, source: { ...policy.source, commit } };
  }
}

export function oldestFirst(a: Pick<Merge, 'mergedAt' | 'number'>, b: Pick<Merge, 'mergedAt' | 'number'>): number {
  return Date.parse(a.mergedAt) - Date.parse(b.mergedAt) || a.number - b.number;
}
