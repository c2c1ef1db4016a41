import type { YamlDocument } from '../../core/document/yaml.ts';
import type { PinnedText } from '../../core/policy/floors.ts';

export async function translateFloor(
  _floor: PinnedText,
  _catalogs: readonly PinnedText[],
): Promise<YamlDocument | null> {
  return null;
}
