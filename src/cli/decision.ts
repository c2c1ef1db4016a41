import type { Verdict } from '../core/decide.ts';
import { FEATURE_FORMATS } from './extend.ts';
import { EXIT } from './output.ts';

export const VERDICT_EXIT: Readonly<Record<Verdict, number>> = { allow: EXIT.ok, wait: EXIT.wait, hold: EXIT.hold };

export const DECISION_FORMATS = ['text', 'json', 'markdown', ...FEATURE_FORMATS] as const;

/** The built-in ones. `featureRenderers` covers the rest. */
export type DecisionFormat = 'text' | 'json' | 'markdown';
