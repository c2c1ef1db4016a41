import * as z from 'zod';
import { sha256 } from '../../core/digest.ts';
import { HeadlockError } from '../../core/errors.ts';
import { Instant, instantOf } from '../../core/time.ts';
import type { Link } from '../signing/chain.ts';

export interface Entry<Name extends string = string, Body = unknown> {
  readonly seq: number;
  readonly at: Instant;
  readonly kind: Name;
  readonly repo: string;
  readonly number: number | null;
  readonly key: string | null;
  readonly body: Body;
  readonly prev: string;
  readonly hash: string;
}

/** An entry as it is stored, with its body as JSON text. */
export type Row = Entry<string, string>;

/** A checked entry that has no place in the chain yet. */
export type Draft = Omit<Row, 'seq' | 'prev' | 'hash'>;

/** Entries outlive releases: a schema may gain optional fields, and any other change is a new kind. */
export interface Kind<Name extends string = string, Body = unknown> {
  readonly name: Name;
  readonly schema: z.ZodType<Body>;
}

export type EntryOf<K> = K extends Kind<infer Name, infer Body> ? Entry<Name, Body> : never;

export interface Fields<Body> {
  readonly repo: string;
  readonly number?: number | null;
  /** Unique within the kind. An entry whose key is taken is skipped. */
  readonly key?: string | null;
  /** When it happened, if not now. */
  readonly at?: Instant;
  readonly body: Body;
}

export const MAX_BODY_MEGABYTES = 64;

// Neither database gives back a NUL or half a surrogate pair as it was written, and PostgreSQL bounds an index key.
const Label = z.string().regex(/^[^\0\p{Cs}]{1,500}$/u, 'Expected 1 to 500 characters, none of them NUL');
const Columns = z.object({ at: Instant, kind: Label, repo: Label, number: z.int().nullable(), key: Label.nullable() });

export function defineKind<const Name extends string, Body>(name: Name, schema: z.ZodType<Body>): Kind<Name, Body> {
  return { name, schema };
}

/** Refuses now whatever could not be read back later. */
export function draft<Body>(kind: Kind<string, Body>, fields: Fields<NoInfer<Body>>): Draft {
  const { repo, number = null, key = null, at = instantOf(Date.now()) } = fields;
  const refuse = (why: string): never => {
    throw new HeadlockError(`Cannot record the ${kind.name} entry: ${why}.`, 'Correct the value named here.');
  };
  const body = JSON.stringify(fields.body ?? null);
  if (!fitsIn(MAX_BODY_MEGABYTES, body)) refuse(`its body is over ${MAX_BODY_MEGABYTES} MB`);
  const columns = { at, kind: kind.name, repo, number, key };
  const error = Columns.safeParse(columns).error ?? kind.schema.safeParse(JSON.parse(body)).error;
  if (error) refuse(firstIssue(error));
  return { ...columns, at: storedTime(at), body };
}

export function fitsIn(megabytes: number, json: string): boolean {
  return Buffer.byteLength(json) <= megabytes * 2 ** 20;
}

/** One spelling, so that times compare as text. */
export function storedTime(at: Instant): Instant {
  return instantOf(Date.parse(at));
}

/** What the hash covers, besides the entry's place in the chain. */
export function contentOf({ at, kind, repo, number, key, body }: Draft): object {
  return { at, kind, repo, number, key, body: sha256(body) };
}

export function linkOf(row: Row): Link {
  return { seq: row.seq, prev: row.prev, hash: row.hash, content: contentOf(row) };
}

export function decode<K extends Kind>(kinds: readonly K[], row: Row): EntryOf<K> {
  const schema = kinds.find(({ name }) => name === row.kind)?.schema ?? z.unknown();
  const body = schema.safeParse(JSON.parse(row.body));
  if (body.success) return { ...row, body: body.data } as EntryOf<K>;
  throw new HeadlockError(
    `Ledger entry ${row.seq} is not a ${row.kind} that this release can read: ${firstIssue(body.error)}.`,
    'Upgrade Headlock.',
  );
}

function firstIssue({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.join('.') || 'body'}: ${issue?.message}`;
}
