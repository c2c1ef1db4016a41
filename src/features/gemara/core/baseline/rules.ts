// Headlock's reading of the OpenSSF Baseline requirements that a pull request's evidence can decide.

export interface BaselineRule {
  /** Of the requirement's text when the rule was written: see `wordingDigest`. */
  readonly wording: string;
  readonly rule: object;
}

/** Only the repository knows which of its checks runs tests. */
export const TESTS_PARAMETER = { tests: { type: 'list', description: 'The checks that run the test suite.' } };

export const BASELINE_RULES: ReadonlyMap<string, BaselineRule> = new Map<string, BaselineRule>([
  ['OSPS-AC-03.01', { wording: '19db6517082a', rule: { protections: { require: ['protected', 'no-direct-push'] } } }],
  ['OSPS-AC-03.02', { wording: '873754086512', rule: { protections: { require: ['protected', 'no-deletion'] } } }],
  ['OSPS-LE-01.01', { wording: '13c89ef95dbd', rule: { 'sign-off': {} } }],
  ['OSPS-QA-03.01', { wording: '1183a02a68ac', rule: { checks: { 'include-optional': true } } }],
  ['OSPS-QA-06.01', { wording: '059038fa0bec', rule: { checks: { require: ['$tests'] } } }],
  ['OSPS-QA-07.01', { wording: '9ea55765e6d8', rule: { approvals: { count: 1 } } }],
]);
