// `headlock branches`: which branches are safe to delete.
import { addFeature } from '../feature.ts';

addFeature({ commands: () => import('./command.ts') });

export * from './library.ts';
