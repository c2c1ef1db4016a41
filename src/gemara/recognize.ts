import * as z from 'zod';
import type { YamlDocument } from '../core/document/yaml.ts';

const NATIVE_KEYS = ['version', 'mode', 'rules', 'grants'];
const GEMARA_KEYS = ['metadata', 'controls', 'groups', 'contacts', 'adherence', 'evaluations', 'actions', 'criteria'];

const DeclaresGemara = z.object({ metadata: z.object({ 'gemara-version': z.string() }) });

/** Whether the writer meant Gemara rather than a Headlock policy, however broken the file is. */
export function looksLikeGemara({ data }: YamlDocument): boolean {
  if (typeof data !== 'object' || data === null) return false;
  const hasAny = (keys: readonly string[]): boolean => keys.some((key) => key in data);
  return DeclaresGemara.safeParse(data).success || (hasAny(GEMARA_KEYS) && !hasAny(NATIVE_KEYS));
}
