// The `transition` rule, and the calibration of an evaluator against candidate patches.
import { unchanged } from '../../core/evidence/past.ts';
import { addFeature } from '../feature.ts';
import { Transitions } from './core/evidence.ts';
import { transition } from './core/rule/index.ts';

declare module '../feature.ts' {
  interface FeatureFacts {
    transitions: Transitions;
  }
}

addFeature({
  rules: [transition],
  parts: {
    transitions: {
      title: "the files' contents",
      schema: Transitions,
      collect: async (...from) => (await import('./collect.ts')).collectTransitions(...from),
      // It compares two commits, which never change.
      rewind: unchanged,
    },
  },
  commands: () => import('./command.ts'),
  calibrators: { candidates: () => import('./command.ts') },
  fileKeys: { candidates: 'calibrate' },
});
