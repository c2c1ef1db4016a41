import { expect } from 'vitest';
import { stringify } from 'yaml';
import { check } from '../../src/index.ts';

export const policyText = (rules, rest = {}) => stringify({ version: 1, rules, ...rest });

export const CI = { id: 'ci', checks: { require: ['test'] } };
export const APPROVED = { id: 'approved', approvals: { count: 1 } };

/** Every code in the result tree that is not a pass or a skip. */
export function codesOf({ results }) {
  const walk = (node) =>
    node.status === 'passed' || node.status === 'skipped' ? [] : (node.children?.flatMap(walk) ?? [node.code]);
  return [...new Set(results.flatMap(walk))].toSorted();
}

export const messagesOf = ({ results }) => results.map(({ message }) => message).join('\n');

/** Asserts the verdict and every reason for it. */
export function expectDecision(decision, verdict, ...codes) {
  expect({ verdict: decision.verdict, codes: codesOf(decision) }, messagesOf(decision)).toEqual({
    verdict,
    codes: codes.toSorted(),
  });
  return decision;
}

/** Judges a change in a world, as the library's user would. */
export async function expectVerdict(world, change, verdict, ...codes) {
  return expectDecision(await check(change.url, { env: world.env }), verdict, ...codes);
}

/** A new world whose default branch holds the policy and any other files. */
export async function worldWith(forge, rules, { files = {}, ...rest } = {}) {
  const world = await forge.world();
  await world.commit({
    '.headlock.yml': policyText(typeof rules === 'function' ? rules(world) : rules, rest),
    ...files,
  });
  return world;
}

/** A change with a green `test` and alice's approval. */
export async function readyChange(world, files = { 'src/app.ts': 'export const app = 1;\n' }, options = {}) {
  const change = await world.open(files, options);
  await change.check('test', 'success');
  await change.review('alice', 'approve');
  return change;
}
