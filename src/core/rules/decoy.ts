import type { Account, Change, Facts, PartName } from '../evidence/evidence.ts';
import type { Sha } from '../evidence/sha.ts';
import type { Instant } from '../time.ts';

/** A near miss: one fact to mutate in allowed evidence, so that a rule must stop passing. */
export interface Decoy {
  /** Stable, for programs. */
  readonly name: string;
  /** A sentence that says what was mutated. */
  readonly story: string;
  readonly facts?: Partial<Facts>;
  readonly unobserved?: PartName;
  readonly change?: Partial<Change>;
  readonly now?: Instant;
  /** How to tighten the policy, where a policy can let this through. */
  readonly advice?: string;
}

export const OUTSIDER: Account = { login: 'decoy-account', id: null, bot: false };

/** Leaves out the decoys whose condition was false. */
export function present(...decoys: readonly (Decoy | false | null | undefined)[]): Decoy[] {
  return decoys.flatMap((decoy) => decoy || []);
}

/** A user account that anyone could register, with nearly the same name, and that no policy has reason to list. */
export function lookAlike({ login }: Account): Account {
  return { login: `${login.replace('[bot]', '')}-decoy`, id: null, bot: false };
}

/** It differs in the first digit, so that no short form of it names the head. */
export function olderHead(head: Sha): Sha {
  return `${head.startsWith('0') ? '1' : '0'}${head.slice(1)}` as Sha;
}

export function pageMissing(part: PartName): Decoy {
  return { name: 'page-missing', story: `A page of "${part}" is missing.`, unobserved: part };
}
