import * as z from 'zod';
import { sha256 } from '../../core/digest.ts';

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';

/** What a statement is about. */
export interface Subject {
  readonly name: string;
  readonly digest: Readonly<Record<string, string>>;
}

export interface Statement<Predicate = unknown> {
  readonly _type: typeof STATEMENT_TYPE;
  readonly subject: readonly Subject[];
  readonly predicateType: string;
  readonly predicate: Predicate;
}

/** One kind of signed claim. Its type is `urn:headlock:NAME:vVERSION`. */
export interface PredicateKind<Predicate> {
  readonly name: string;
  readonly version: number;
  readonly schema: z.ZodType<Predicate>;
}

export const Statement = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(z.object({ name: z.string(), digest: z.record(z.string(), z.string()) })).min(1),
  predicateType: z.string(),
  predicate: z.unknown(),
});

/** cosign matches only SHA-256 digests, so a second subject is the commit id as `git rev-parse` prints it. */
export function commitSubjects(name: string, commit: string): Subject[] {
  return [
    { name, digest: { gitCommit: commit } },
    { name: 'head.txt', digest: { sha256: sha256(`${commit}\n`) } },
  ];
}

export function predicateTypeOf({ name, version }: Pick<PredicateKind<unknown>, 'name' | 'version'>): string {
  return `urn:headlock:${name}:v${version}`;
}

export function isNewerType(predicateType: string, kind: PredicateKind<unknown>): boolean {
  const version = Number(/\d+$/.exec(predicateType)?.[0]);
  return version > kind.version && predicateType === predicateTypeOf({ name: kind.name, version });
}
