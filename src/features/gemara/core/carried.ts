// Gemara has no place for executable rules, so Headlock carries them as JSON in the parameters of assessment plans.

/** The plan's parameter whose one accepted value is the rule that answers the plan. */
export const RULE_PARAMETER = 'headlock-rule';
/** The parameter whose one accepted value holds a native policy's keys other than `rules`. */
export const SETTINGS_PARAMETER = 'headlock-settings';
/** The requirement that the built-in checks answer. Only its plan carries settings. */
export const ALWAYS_REQUIREMENT = 'headlock/always';

export const GEMARA_VERSION = '1.4.1';
export const HEADLOCK = { id: 'headlock', name: 'Headlock', type: 'Software' } as const;
/** The id of Headlock's enforcement method, and of the one applicability group in its catalogs. */
export const GATE_METHOD = 'merge-gate';
export const EVERY_CHANGE = 'change';
