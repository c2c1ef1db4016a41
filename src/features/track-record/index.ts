// The `track-record` rule, and the commands `trust` and `record`.
import { unchanged } from '../../core/evidence/past.ts';
import { addFeature } from '../feature.ts';
import { TrackRecords } from './core/evidence.ts';
import { trackRecord } from './core/rule/index.ts';

declare module '../feature.ts' {
  interface FeatureFacts {
    trackRecords: TrackRecords;
  }
}

addFeature({
  rules: [trackRecord],
  parts: {
    trackRecords: {
      title: 'the scores',
      schema: TrackRecords,
      collect: async (sources, needs) => (await import('./collect/index.ts')).collectTrackRecords(sources, needs),
      // A tally says when its window ends, and the rule accepts none that ends after the decision.
      rewind: unchanged,
      readsOtherServices: true,
    },
  },
  commands: () => import('./command.ts'),
});
