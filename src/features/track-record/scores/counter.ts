// Turns rows into a tally. Wherever a row is in doubt, it can lower the rate and never raise it.
import type { Tally } from '../core/evidence.ts';
import type { Population } from '../core/rule/options.ts';
import { asItLooks } from '../../../core/text/encoding.ts';
import { type Instant, instantOf } from '../../../core/time.ts';
import type { ScoreRow } from './row.ts';

const MAX_EXAMPLES = 3;

/** What the rows of one id said: one bit for each labeller and verdict, and one for a row before the window. */
const MARKS = {
  human: { passed: 1, failed: 2 },
  model: { passed: 4, failed: 8 },
  unstated: { passed: 16, failed: 32 },
};
const ANY = { passed: 1 | 4 | 16, failed: 2 | 8 | 32 };
const OLDER = 64;

export class Counter {
  readonly #population: Population;
  readonly #until: number;
  /** For each id: the union of its marks, and the earliest of its times. */
  readonly #ids = new Map<string, { marks: number; at: number }>();
  readonly #counts: Omit<Tally, 'origin' | 'until' | 'newest'> = {
    outcomes: { passed: 0, total: 0 },
    byLabeller: { human: { passed: 0, total: 0 }, model: { passed: 0, total: 0 } },
    unreadable: { count: 0, examples: [] },
    unjudged: 0,
    leftOut: { repeated: 0, future: 0, older: 0, otherCohort: 0, otherLabeller: 0, unproven: 0 },
  };
  #newest = -Infinity;

  constructor(population: Population, until: Instant) {
    this.#population = population;
    this.#until = Date.parse(until);
  }

  add({ id, at, passed, labeller, fault, field }: ScoreRow): void {
    const { cohort, labeller: wanted, windowMs } = this.#population;
    const { leftOut } = this.#counts;
    const isOtherLabeller = labeller === null ? fault === null && passed !== null : labeller !== wanted;
    // Some fields come only with the judgement, so lacking one does not rule out an outcome that has none yet.
    const isUnjudged = passed === null && fault === null;
    const differs = (actual: string | null, value: string): boolean =>
      actual === null ? !isUnjudged : actual !== value && asItLooks(actual) !== asItLooks(value);

    if (field && cohort.some(([name, value]) => differs(field(name), value))) leftOut.otherCohort++;
    else if (wanted !== 'any' && isOtherLabeller) leftOut.otherLabeller++;
    else if (at !== null && at < this.#until - windowMs) {
      leftOut.older++;
      if (id !== null) this.#mark(id, OLDER, at);
    } else if (fault !== null || at === null) this.#addUnreadable(fault ?? 'a row has no time');
    else if (passed === null) this.#counts.unjudged++;
    else if (at <= this.#until) this.#addOutcome(id, MARKS[labeller ?? 'unstated'], passed, at);
    else if (passed) leftOut.future++;
    else this.#addUnreadable(`a failure is dated in the future, at ${instantOf(at)}`);
  }

  /** Call it once, after the last row. */
  finish(origin: Tally['origin']): Tally {
    this.#ids.forEach(({ marks, at }) => {
      // An old pass that is written again with a new date is not a new outcome.
      if (marks & OLDER && !(marks & ANY.failed)) this.#counts.leftOut.repeated += Number(marks !== OLDER);
      else this.#count(marks, at);
    });
    const newest = this.#counts.outcomes.total > 0 ? instantOf(this.#newest) : null;
    return { origin, until: instantOf(this.#until), newest, ...this.#counts };
  }

  /** Gives the marks that the id had before. */
  #mark(id: string, mark: number, at: number): number {
    const before = this.#ids.get(id) ?? { marks: 0, at };
    this.#ids.set(id, { marks: before.marks | mark, at: Math.min(before.at, at) });
    return before.marks;
  }

  #addUnreadable(fault: string): void {
    const { unreadable } = this.#counts;
    if (unreadable.count++ < MAX_EXAMPLES) unreadable.examples = [...unreadable.examples, fault];
  }

  #addOutcome(id: string | null, bits: typeof ANY, passed: boolean, at: number): void {
    const mark = passed ? bits.passed : bits.failed;
    if (id === null) this.#count(mark, at);
    else if (this.#mark(id, mark, at) & (bits.passed | bits.failed)) this.#counts.leftOut.repeated++;
  }

  /** One outcome passes only if none of its rows failed. */
  #count(marks: number, at: number): void {
    const countIn = (sample: Tally['outcomes'], bits: typeof ANY): void => {
      if (!(marks & (bits.passed | bits.failed))) return;
      sample.total++;
      if (!(marks & bits.failed)) sample.passed++;
    };
    countIn(this.#counts.outcomes, ANY);
    countIn(this.#counts.byLabeller.human, MARKS.human);
    countIn(this.#counts.byLabeller.model, MARKS.model);
    this.#newest = Math.max(this.#newest, at);
  }
}
