// `headlock verify`, and the `verified` rule that reads its signed results.
import { addFeature } from '../feature.ts';
import { Verifications } from './core/evidence.ts';
import { rewindVerifications } from './core/rewind.ts';
import { verified } from './core/rule/index.ts';

declare module '../feature.ts' {
  interface FeatureFacts {
    verifications: Verifications;
  }
}

addFeature({
  rules: [verified],
  parts: {
    verifications: {
      title: 'the verify results',
      schema: Verifications,
      collect: async (...from) => (await import('./collect.ts')).collectVerifications(...from),
      rewind: rewindVerifications,
    },
  },
  commands: () => import('./command.ts'),
  fileKeys: { steps: 'verify' },
});
