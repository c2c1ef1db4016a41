import * as z from 'zod';
import { Datetime, Digest, OptionalText, someOf, Text } from './values.ts';

const mapping = { 'reference-id': Text, remarks: OptionalText };

export const ArtifactMapping = z.strictObject(mapping);

export const EntryMapping = z.strictObject({ ...mapping, 'entry-id': Text });
export type EntryMapping = z.infer<typeof EntryMapping>;

export const MultiEntryMapping = z.strictObject({ ...mapping, entries: someOf(ArtifactMapping) });

export const CitedEvidence = z.strictObject({
  id: Text,
  type: Text,
  'collected-at': Datetime,
  payload: z.unknown().optional(),
  source: z
    .strictObject({ ...mapping, coordinate: OptionalText, 'entry-id': OptionalText, digest: Digest.optional() })
    .optional(),
  description: OptionalText,
});
