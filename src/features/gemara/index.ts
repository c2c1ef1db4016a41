// Gemara: base policies written in it, `policy export` and `policy import`, and `--format gemara`.
import { addFeature } from '../feature.ts';
import { gemaraKindOf, mentionsGemara } from './core/recognize.ts';

addFeature({
  commands: () => import('./command.ts'),
  outputFormats: { gemara: () => import('./reports/index.ts') },
  policyFormat: {
    mayBe: mentionsGemara,
    kindOf: gemaraKindOf,
    folderKind: 'Gemara ControlCatalog',
    load: () => import('./jobs/translate.ts'),
  },
});
