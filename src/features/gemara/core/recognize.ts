import * as z from 'zod';
import type { YamlDocument } from '../../../core/document/yaml.ts';

const NATIVE_KEYS = ['version', 'mode', 'rules', 'grants'];
const GEMARA_KEYS = ['metadata', 'controls', 'groups', 'contacts', 'adherence', 'evaluations', 'actions', 'criteria'];

/** Whether the writer meant Gemara rather than a Headlock policy, however broken the file is. */
export function looksLikeGemara({ data }: YamlDocument): boolean {
  if (typeof data !== 'object' || data === null) return false;
  const hasAny = (keys: readonly string[]): boolean => keys.some((key) => key in data);
  return (
    z.object({ metadata: z.object({ 'gemara-version': z.string() }) }).safeParse(data).success ||
    (hasAny(GEMARA_KEYS) && !hasAny(NATIVE_KEYS))
  );
}

export function gemaraKindOf(document: YamlDocument): string | null {
  return looksLikeGemara(document) ? `Gemara ${identify(document)?.type ?? 'artifact'}` : null;
}

/** Every artifact has this key in its metadata. A file without it need not be parsed to rule it out. */
export function mentionsGemara(text: string): boolean {
  return text.includes('gemara-version');
}

/** What an artifact says it is, with nothing else checked. */
export function identify({ data }: YamlDocument): { id: string; type: string } | undefined {
  return z.object({ metadata: z.object({ id: z.string(), type: z.string() }) }).safeParse(data).data?.metadata;
}
