// The stored form of all that a decision was made from: saved evidence, and the heart of a receipt.
import * as z from 'zod';
import { validate } from '../document/validate.ts';
import { HeadlockError } from '../errors.ts';
import type { PolicySource } from '../policy/source.ts';
import { type Evidence, EvidenceSchema, type StoredEvidence } from './evidence.ts';
import { partSchema } from './part.ts';
import { Sha } from './sha.ts';

const FORMAT = 'headlock-evidence';
const VERSION = 1;

export interface SavedEvidence {
  readonly format: typeof FORMAT;
  readonly version: typeof VERSION;
  readonly policy: PolicySource;
  readonly evidence: StoredEvidence;
}

const Header = z.object({ format: z.literal(FORMAT), version: z.int().min(1) });

export const SavedEvidence: z.ZodType<SavedEvidence> = z.object({
  format: z.literal(FORMAT),
  version: z.literal(VERSION),
  policy: z.object({
    origin: z.enum(['repository', 'file', 'built-in']),
    path: z.string(),
    commit: Sha.nullable(),
    text: partSchema(z.string()),
    pinned: z.record(z.string(), partSchema(z.string())),
    rivals: z.array(z.string()).optional(),
  }),
  evidence: EvidenceSchema,
});

export function toSavedEvidence(policy: PolicySource, evidence: Evidence): SavedEvidence {
  return { format: FORMAT, version: VERSION, policy, evidence };
}

/** `name` says where the data came from, for the message if it is not saved evidence. */
export function readSavedEvidence(data: unknown, name: string): SavedEvidence {
  const version = Header.safeParse(data).data?.version;
  if (version === undefined)
    throw new HeadlockError(`${name} is not saved evidence.`, 'Save some with: headlock check URL --save FILE');
  if (version > VERSION) {
    throw new HeadlockError(
      `${name} is evidence of version ${version}, and this Headlock reads up to version ${VERSION}.`,
      'Upgrade Headlock.',
    );
  }
  const validated = validate(SavedEvidence, data);
  if ('value' in validated) return validated.value;
  const damage = validated.findings.slice(0, 5).map(({ message }) => message);
  throw new HeadlockError(
    [`${name} is damaged.`, ...damage].join('\n'),
    'Restore the file, or save the evidence again.',
  );
}
