import { sha256 } from '../../../core/digest.ts';
import { InvalidDocument } from '../../../core/document/problems.ts';
import { readYaml } from '../../../core/document/yaml.ts';
import { nameOf, type PinnedText } from '../../../core/policy/base-policies.ts';
import type { Policy } from '../../../core/policy/policy.ts';
import { readGemara } from '../core/read/artifact.ts';
import { readCatalogs } from '../core/read/catalogs.ts';
import { identify, looksLikeGemara } from '../core/recognize.ts';
import type { ControlCatalog } from '../core/schemas/control-catalog.ts';
import type { GemaraPolicy } from '../core/schemas/policy.ts';

export interface PinnedArtifacts {
  readonly policies: readonly GemaraPolicy[];
  readonly catalogs: readonly ControlCatalog[];
}

/** The Gemara files among a policy's pins, which give a log its ids and words. They decide nothing here. */
export function pinnedArtifacts({ identity, source }: Policy): PinnedArtifacts {
  const files = identity.floors.flatMap((pin): PinnedText[] => {
    const text = source.pinned[pin.sha256];
    return text?.observed && sha256(text.value) === pin.sha256 ? [{ name: nameOf(pin), text: text.value }] : [];
  });
  try {
    const documents = files.map((file) => ({ file, document: readYaml(file.text, file.name) }));
    const gemara = documents.filter(({ document }) => looksLikeGemara(document));
    const policies = gemara.filter(({ document }) => identify(document)?.type === 'Policy');
    return {
      policies: policies.map(({ document }) => readGemara(document, 'Policy')),
      catalogs: readCatalogs(gemara.filter((each) => !policies.includes(each)).map(({ file }) => file)),
    };
  } catch (error) {
    // The decision reports a base policy that is invalid, and the log must still be written.
    if (error instanceof InvalidDocument) return { policies: [], catalogs: [] };
    throw error;
  }
}
