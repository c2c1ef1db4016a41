import * as z from 'zod';

/** A full commit id. The brand keeps a branch name or a short id from being used as one. */
export type Sha = string & z.$brand<'Sha'>;

export const Sha: z.ZodType<Sha> = z
  .string()
  .regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/, 'Expected a full commit id\nWrite all 40 lower-case hex digits.')
  .brand<'Sha'>() as z.ZodType as z.ZodType<Sha>;

export const Sha256 = z
  .string()
  .regex(/^[0-9a-f]{64}$/, 'Expected a SHA-256 digest\nWrite all 64 lower-case hex digits.');
