import { readYaml } from '../../../../core/document/yaml.ts';
import type { PinnedText } from '../../../../core/policy/base-policies.ts';
import { readGemara } from './artifact.ts';
import { type BaselineFile, joinBaseline } from '../baseline/catalog.ts';
import { mentionsGemara } from '../recognize.ts';
import type { ControlCatalog } from '../schemas/control-catalog.ts';

/** A file with no metadata continues the catalog before it, as the OpenSSF Baseline's family files do. */
export function readCatalogs(files: readonly PinnedText[]): ControlCatalog[] {
  const catalogs: { head: BaselineFile; families: BaselineFile[] }[] = [];
  for (const { name: file, text } of files) {
    const last = catalogs.at(-1);
    if (last && !mentionsGemara(text)) last.families.push({ file, text });
    else catalogs.push({ head: { file, text }, families: [] });
  }
  return catalogs.map(({ head, families }) =>
    families.length > 0 ? joinBaseline(head, families) : readGemara(readYaml(head.text, head.file), 'ControlCatalog'),
  );
}
