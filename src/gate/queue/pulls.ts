// The open pull requests, as one advance of the queue knows them.
import type { Change } from '../../core/evidence/evidence.ts';
import { decideQueued } from '../../core/group/decide.ts';
import type { Grant } from '../../core/policy/schema.ts';
import type { Outcome } from '../../core/result.ts';
import { observe } from '../../forges/collecting.ts';
import { judgeChange, type LiveJudgement } from '../check/index.ts';
import { mergeChange } from '../merge/index.ts';
import type { MergeResult, Merger } from '../merge/merger.ts';
import { grantsInForce } from '../merge/permission.ts';
import { judgeOpenChanges } from '../sweep/open.ts';
import { exitOf } from './records.ts';

/** An allowed, granted pull request under `landing: queue`. */
export interface Ready {
  readonly number: number;
  readonly judgement: LiveJudgement;
  readonly grant: Grant;
}

export interface PullOptions {
  /** Set the gate's status before each merge. */
  readonly publish?: boolean;
  /** Those for which `mergeChange` has just answered `queue-waiting`, so that it need not be asked again. */
  readonly waiting?: readonly Change[];
}

export class Pulls {
  readonly #merger: Merger;
  readonly #options: PullOptions;
  readonly #judged = new Map<number, LiveJudgement>();
  readonly #ready = new Map<number, Ready>();
  readonly #unread = new Set<number>();
  readonly #admitted: Set<number>;
  /** What has become of each, for the report. */
  readonly results = new Map<number, MergeResult>();

  private constructor(merger: Merger, options: PullOptions) {
    this.#merger = merger;
    this.#options = options;
    this.#admitted = new Set(options.waiting?.map(({ number }) => number));
  }

  static async read(merger: Merger, options: PullOptions): Promise<Pulls> {
    const pulls = new Pulls(merger, options);
    const { reader, env } = merger;
    const listed = await reader.listOpen({ withSummaries: false });
    await judgeOpenChanges(reader, env, listed, async ({ number }, judging) => {
      // One that cannot be read stops no other.
      const judgement = await observe(() => judging);
      if (judgement.observed) await pulls.#take(judgement.value);
      if (!judgement.observed || judgement.value.decision.results.some(({ failure }) => failure))
        pulls.#unread.add(number);
    });
    return pulls;
  }

  get ready(): Ready[] {
    return [...this.#ready.values()];
  }

  readyFor(base: string): Ready[] {
    return this.ready.filter(({ judgement }) => judgement.decision.change.base === base);
  }

  /** Reads again those that could not be read in full, so that a passing fault does not cost their runs. */
  async confirm(numbers: readonly number[]): Promise<void> {
    for (const number of numbers) if (this.#unread.delete(number)) await this.refresh(number);
  }

  async changeOf(number: number): Promise<Change> {
    return (this.#judged.get(number) ?? (await this.refresh(number))).decision.change;
  }

  /** Of any pull request, open or not. It has the parts that a combined commit's checks are judged with. */
  async judge(number: number): Promise<LiveJudgement> {
    const known = this.#judged.get(number);
    return known?.evidence.requiredChecks.observed && known.evidence.history.observed ? known : this.refresh(number);
  }

  /** Asks whether the forge would take each merge, so that none stops a landing half way. False if one is refused. */
  async admit(numbers: readonly number[]): Promise<boolean> {
    const newcomers = new Set(numbers.filter((number) => !this.#admitted.has(number)));
    for (const number of newcomers) {
      const result = await mergeChange(this.#merger, number, { publish: this.#options.publish });
      if (result.outcome.code === 'queue-waiting') this.#admitted.add(number);
      else this.finish(result);
    }
    return numbers.every((number) => this.#admitted.has(number));
  }

  /** It takes no further part in this advance. */
  finish(result: MergeResult): void {
    this.#ready.delete(result.decision.change.number);
    this.results.set(result.decision.change.number, result);
  }

  report({ number, judgement, grant }: Ready, outcome: Outcome): void {
    this.results.set(number, { action: 'none', outcome, grant: grant.id, decision: judgement.decision });
  }

  async refresh(number: number): Promise<LiveJudgement> {
    const judgement = await judgeChange(this.#merger.reader, number, { env: this.#merger.env, forReplay: true });
    await this.#take(judgement);
    return judgement;
  }

  async #take(judgement: LiveJudgement): Promise<void> {
    const { policy, evidence, decision } = judgement;
    const { number } = decision.change;
    this.#judged.set(number, judgement);
    this.#ready.delete(number);
    if (policy.landing !== 'queue' || this.results.has(number)) return;
    const [grant] = grantsInForce({ policy, evidence, decision: decideQueued(policy, evidence) });
    if (!grant) return;
    const exit = await exitOf(this.#merger.ledger, decision.change);
    if (exit) this.finish({ action: 'none', outcome: exit, decision });
    else this.#ready.set(number, { number, judgement, grant });
  }
}
