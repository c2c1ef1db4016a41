import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { readYaml } from '../../../core/document/yaml.ts';
import type { PinnedText } from '../../../core/policy/base-policies.ts';
import { readGemara } from '../core/read/artifact.ts';
import { identify } from '../core/recognize.ts';
import { readUserFile } from '../../../system/files.ts';
import type { ReadPath } from '../../hooks.ts';

const EXTENSIONS = ['.yaml', '.yml', '.json'];

export const readIfPresent: ReadPath = async (path) => (existsSync(path) ? readUserFile(path, 16) : null);

/**
 * The catalogs that a Gemara Policy imports, beyond those `known`, from its own folder. A file's name only suggests
 * where to look: its id says whether it is the one. The translation names any that is not found.
 */
export async function findCatalogs(
  file: PinnedText,
  read: ReadPath,
  known: readonly PinnedText[] = [],
): Promise<PinnedText[]> {
  const document = readYaml(file.text, file.name);
  if (identify(document)?.type !== 'Policy') return [];
  const { metadata, imports } = readGemara(document, 'Policy');
  const { dir, name, ext } = posix.parse(file.name.replaceAll('\\', '/'));
  const found: PinnedText[] = [];
  for (const { 'reference-id': id } of imports.catalogs ?? []) {
    if ([...known, ...found].some((catalog) => isCatalog(catalog, id))) continue;
    const url = metadata['mapping-references']?.find((reference) => reference.id === id)?.url ?? '';
    const stems = [name.replace(/policy/i, 'catalog'), 'catalog', id, `${id}-catalog`, 'controls'];
    const names = [posix.basename(url), ...[ext, ...EXTENSIONS].flatMap((end) => stems.map((stem) => stem + end))];
    const paths = [...new Set(names)]
      .filter((each) => /^[\w. -]+\.(ya?ml|json)$/.test(each))
      .map((each) => posix.join(dir, each));
    const catalog = await firstCatalog(paths, id, read);
    if (catalog) found.push(catalog);
  }
  return found;
}

async function firstCatalog(paths: readonly string[], id: string, read: ReadPath): Promise<PinnedText | null> {
  for (const name of paths) {
    const text = await read(name);
    if (text !== null && isCatalog({ name, text }, id)) return { name, text };
  }
  return null;
}

function isCatalog({ name, text }: PinnedText, id: string): boolean {
  const identity = text.includes(id) ? identify(readYaml(text, name)) : undefined;
  return identity?.type === 'ControlCatalog' && identity.id === id;
}
