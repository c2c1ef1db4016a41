import * as z from 'zod';
import type { KeyProblem } from '../../../../core/document/problems.ts';
import { repeatedIds } from '../read/references.ts';
import { Actor } from './entities.ts';
import { ArtifactMapping } from './mappings.ts';
import { Datetime, DocumentAddress, OptionalText, someOf, Text } from './values.ts';

export const Groups = someOf(z.strictObject({ id: Text, title: Text, description: Text }));

const MappingReference = z.strictObject({
  id: Text,
  title: Text,
  version: Text,
  description: OptionalText,
  url: DocumentAddress.optional(),
});

/** What every artifact says of itself. Each kind adds its own `type`. */
export const Metadata = z.strictObject({
  id: Text,
  'gemara-version': Text,
  version: OptionalText,
  date: Datetime.optional(),
  description: Text,
  author: Actor,
  'mapping-references': someOf(MappingReference).optional(),
  'applicability-groups': Groups.optional(),
  draft: z.boolean().optional(),
  lexicon: ArtifactMapping.optional(),
});

export function metadataFindings(metadata: z.infer<typeof Metadata>): KeyProblem[] {
  return (['mapping-references', 'applicability-groups'] as const).flatMap((key) =>
    repeatedIds(metadata[key], ['metadata', key]),
  );
}
