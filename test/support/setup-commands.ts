import { expect } from 'vitest';
import { parse } from 'yaml';
import { lintText } from '../../src/gate/policy/lint.ts';
import { diagnose } from '../../src/gate/setup/doctor.ts';
import { initPolicy } from '../../src/gate/setup/init.ts';
import { codesOf, messagesOf } from './judging.ts';

/** A draft that is known to lint, with its rules by id. */
export async function draftOf({ repoUrl, env }) {
  const draft = await initPolicy(repoUrl, { env, out: '-' });
  expect((await lintText(draft.policy, '.headlock.yml')).problems, draft.policy).toEqual([]);
  const rules = Object.fromEntries(parse(draft.policy).rules.map(({ id, ...rule }) => [id, rule]));
  return { ...draft, rules };
}

/** Asserts every code that the doctor gives. */
export async function expectFindings({ repoUrl, env }, ...codes) {
  const diagnosis = await diagnose(repoUrl, { env });
  expect(codesOf(diagnosis), messagesOf(diagnosis)).toEqual(codes.toSorted());
  expect(diagnosis.sound).toBe(codes.length === 0);
  return diagnosis;
}
