// The translator that the gate loads for a Gemara file.
import { readYaml, type YamlDocument } from '../../../core/document/yaml.ts';
import type { PinnedText } from '../../../core/policy/base-policies.ts';
import { readLayer } from '../../../core/policy/layer.ts';
import { fileSource, type PolicySource } from '../../../core/policy/source.ts';
import { readCatalogs } from '../core/read/catalogs.ts';
import { asNativePolicy } from '../core/read/base-policy.ts';
import { looksLikeGemara } from '../core/recognize.ts';
import { findCatalogs, readIfPresent } from './find-catalogs.ts';

export { readGemara as lintDocument } from '../core/read/artifact.ts';
export { readBaselineFolder as lintFolder } from './baseline-folder.ts';
export { findCatalogs };

/** A Gemara Policy with its catalogs, as a native base policy. Null if it is native already. */
export function translateBasePolicy(file: PinnedText, catalogs: readonly PinnedText[]): YamlDocument | null {
  const document = readYaml(file.text, file.name);
  return looksLikeGemara(document) ? asNativePolicy(document, readCatalogs(catalogs)) : null;
}

/** A local Gemara Policy, with the catalogs in its folder, as the native policy that `--policy` tries. */
export async function translateFile(file: PinnedText): Promise<PolicySource | null> {
  const native = translateBasePolicy(file, await findCatalogs(file, readIfPresent));
  if (!native) return null;
  await readLayer(native);
  return fileSource(`${file.name} (translated)`, JSON.stringify(native.data));
}
