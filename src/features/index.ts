// What the rest of Headlock knows of the features.
import './list.ts';
import { type AnyFeature, addedFeatures, addedParts } from './feature.ts';

export const FEATURES: readonly AnyFeature[] = [...addedFeatures];

export const FEATURE_PARTS = new Map(addedParts);
