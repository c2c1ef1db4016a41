import { CORE_SCHEMA, load } from 'js-yaml';
import { type GemaraType, readGemara } from './artifact.ts';

/** Tags, anchors, directives, tight comments, tabs and odd line ends: the two YAML libraries could differ on these. */
const NOT_PLAIN = /(?:^|[-:?[{,]) *[!&%]\S|(?:\S["']|[\]}])#|\r(?!\n)|[\t\0\x85\u2028\u2029]/m;
const MAX_CHARACTERS = 4 * 1024 * 1024;

/**
 * The type of a plainly written artifact with nothing wrong, else null. js-yaml reads a catalog five times as fast as
 * the library that keeps positions, which is then needed only to say where a mistake is.
 */
export function plainlyValidType(text: string): GemaraType | null {
  if (text.length > MAX_CHARACTERS || NOT_PLAIN.test(text)) return null;
  try {
    const data = load(text, { schema: CORE_SCHEMA, onWarning: giveUp });
    return readGemara({ data, as: (schema) => schema.parse(data, { jitless: true }), reject: giveUp }).metadata.type;
  } catch {
    return null;
  }
}

function giveUp(): never {
  throw new Error('The full reader will say why.');
}
