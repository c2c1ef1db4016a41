// A million ids as strings in a Map take over 100 MB. Here each takes one slot of 17 bytes, whatever its length.

interface Slots {
  readonly memory: ArrayBuffer;
  readonly high: Int32Array;
  readonly low: Int32Array;
  /** Zero in a free slot. */
  readonly marks: Uint8Array;
  readonly times: Float64Array;
}

const FULLEST = 0.75;

/** For each id: the union of its marks, and the earliest of its times. Ids are told apart by 64 bits of hash. */
export class IdTable {
  #slots = slotsOf(1024);
  #size = 0;

  /** `marks` is a set of up to eight bits, and not empty. Gives the marks that the id had before. */
  add(id: string, marks: number, time: number): number {
    let [high, low] = [0x811c9dc5, 0x2545f491];
    for (let index = 0; index < id.length; index++) {
      high = stirred(high ^ id.charCodeAt(index), 0x85ebca6b);
      low = stirred(low ^ id.charCodeAt(index), 0xc2b2ae35);
    }
    const before = put(this.#slots, high, stirred(low, 0x27d4eb2f), marks, time);
    if (before === 0 && ++this.#size > this.#slots.marks.length * FULLEST) this.#grow();
    return before;
  }

  forEach(visit: (marks: number, time: number, slot: number) => void): void {
    const { marks, times } = this.#slots;
    marks.forEach((each, slot) => each !== 0 && visit(each, times[slot] ?? 0, slot));
  }

  #grow(): void {
    const { high, low } = this.#slots;
    const larger = slotsOf(high.length * 2);
    this.forEach((marks, time, slot) => put(larger, high[slot] ?? 0, low[slot] ?? 0, marks, time));
    // Gives the pages back now. The collector would let every smaller table stand beside the largest.
    this.#slots.memory.resize(0);
    this.#slots = larger;
  }
}

function slotsOf(size: number): Slots {
  const memory = new ArrayBuffer(size * 17, { maxByteLength: size * 17 });
  return {
    memory,
    times: new Float64Array(memory, 0, size),
    high: new Int32Array(memory, size * 8, size),
    low: new Int32Array(memory, size * 12, size),
    marks: new Uint8Array(memory, size * 16, size),
  };
}

function put(slots: Slots, high: number, low: number, marks: number, time: number): number {
  const mask = slots.marks.length - 1;
  let slot = low & mask;
  while (slots.marks[slot] !== 0 && (slots.high[slot] !== high || slots.low[slot] !== low)) slot = (slot + 1) & mask;
  const before = slots.marks[slot] ?? 0;
  slots.high[slot] = high;
  slots.low[slot] = low;
  slots.marks[slot] = before | marks;
  slots.times[slot] = before === 0 ? time : Math.min(time, slots.times[slot] ?? time);
  return before;
}

function stirred(state: number, odd: number): number {
  const product = Math.imul(state, odd);
  return product ^ (product >>> 15);
}
