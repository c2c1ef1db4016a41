/**
 * Which rules decide, as a receipt records it. Raise it with any release in which the same policy and evidence can give
 * another result or grant, and record the new verdicts with `npm run record-verdicts`.
 */
export const RULES_VERSION = 2;
