import { canonicalDigest } from './canonical.ts';

/** The end of a chain. Its hash covers every link up to it. */
export interface ChainHead {
  readonly seq: number;
  readonly hash: string;
}

export interface Link<Content extends object = object> extends ChainHead {
  readonly prev: string;
  readonly content: Content;
}

export interface ChainBreak {
  readonly seq: number;
  readonly code: 'missing' | 'misplaced' | 'edited' | 'relinked' | 'rewritten' | 'cut-off';
  readonly message: string;
}

export interface ChainCheck {
  /** The last valid link. */
  readonly head: ChainHead;
  /** The first error, or null if the chain is intact. */
  readonly broken: ChainBreak | null;
}

/** The head of an empty chain. The first link has `seq` 1. */
export const GENESIS: ChainHead = { seq: 0, hash: '0'.repeat(64) };

export function link<Content extends object>(head: ChainHead, content: Content): Link<Content> {
  const unsealed = { seq: head.seq + 1, prev: head.hash, content };
  return { ...unsealed, hash: canonicalDigest(unsealed) };
}

export function isIntact({ seq, prev, content, hash }: Link): boolean {
  return canonicalDigest({ seq, prev, content }) === hash;
}

/**
 * Walks a chain from its start in constant memory. Each of `anchors` is a head known from elsewhere that the chain
 * must pass through: only these expose a cut-off tail, or a history rewritten with fresh hashes.
 */
export async function verifyChain(
  links: Iterable<Link> | AsyncIterable<Link>,
  anchors: readonly ChainHead[] = [],
): Promise<ChainCheck> {
  const ahead = anchors.filter(({ seq }) => seq > 0).toSorted((a, b) => b.seq - a.seq);
  let head = GENESIS;
  for await (const next of links) {
    const broken = faultOf(next, head) ?? passAnchors(next, ahead);
    if (broken) return { head, broken };
    head = { seq: next.seq, hash: next.hash };
  }
  const [furthest] = ahead;
  if (!furthest) return { head, broken: null };
  const message = `The chain ends at entry ${head.seq}, but once reached entry ${furthest.seq}.`;
  return { head, broken: { seq: head.seq + 1, code: 'cut-off', message } };
}

function faultOf(next: Link, head: ChainHead): ChainBreak | null {
  const seq = head.seq + 1;
  if (next.seq > seq) return { seq, code: 'missing', message: `Entry ${seq} is missing or out of order.` };
  if (next.seq !== seq)
    return { seq, code: 'misplaced', message: `Entry ${next.seq} stands where entry ${seq} belongs.` };
  if (!isIntact(next)) return { seq, code: 'edited', message: `Entry ${seq} was edited or moved: its hash differs.` };
  if (next.prev !== head.hash)
    return { seq, code: 'relinked', message: `Entry ${seq} does not follow from the entry before it.` };
  return null;
}

/** Takes the anchors at `next` off the end of `ahead`. */
function passAnchors({ seq, hash }: Link, ahead: ChainHead[]): ChainBreak | null {
  while (ahead.at(-1)?.seq === seq) {
    if (ahead.pop()?.hash !== hash)
      return { seq, code: 'rewritten', message: `The history up to entry ${seq} is not the one that was recorded.` };
  }
  return null;
}
