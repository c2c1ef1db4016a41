// What a Gemara Policy may say that Headlock cannot act on. Passing over any of it could allow what the policy forbids.
import { type KeyProblem, formatKeyPath, type KeyPath } from '../../../../core/document/problems.ts';
import { ALWAYS_REQUIREMENT, HEADLOCK, RULE_PARAMETER, SETTINGS_PARAMETER } from '../carried.ts';
import { quotedId } from './references.ts';
import type { AssessmentPlan, GemaraPolicy, GemaraMethod } from '../schemas/policy.ts';

const ELSEWHERE = 'Remove it, or keep it in a policy that Headlock does not extend.';

export function uninterpreted(policy: GemaraPolicy): KeyProblem[] {
  const { metadata, scope, imports, risks, adherence } = policy;
  const version = metadata['gemara-version'];
  return [
    ...refuse(
      !/^v?1(\.|$)/.test(version),
      ['metadata', 'gemara-version'],
      'Use version 1 of Gemara.',
      quotedId(version),
    ),
    ...refuse(scope.out, ['scope', 'out'], 'Remove it, and do not extend this policy where it does not apply.'),
    ...refuse(imports.policies, ['imports', 'policies'], 'Remove it, and give each policy an "extends" entry.'),
    ...refuse(imports.guidance, ['imports', 'guidance']),
    ...(imports.catalogs ?? []).flatMap((catalog, index) =>
      (['constraints', 'assessment-requirement-modifications'] as const).flatMap((key) =>
        refuse(
          catalog[key],
          ['imports', 'catalogs', index, key],
          'Write it as a requirement in a catalog, with a plan.',
        ),
      ),
    ),
    ...refuse(
      policy['implementation-plan'],
      ['implementation-plan'],
      'Remove it: a base policy is in force while it is pinned.',
    ),
    ...refuse(risks?.accepted, ['risks', 'accepted']),
    ...(['evaluation-methods', 'enforcement-methods'] as const).flatMap((key) =>
      foreignMethods(adherence[key] ?? [], ['adherence', key]),
    ),
    ...(adherence['assessment-plans'] ?? []).flatMap((plan, index) =>
      uninterpretedInPlan(plan, ['adherence', 'assessment-plans', index]),
    ),
  ];
}

function refuse(present: unknown, path: KeyPath, suggestion = ELSEWHERE, detail?: string): KeyProblem[] {
  const message = `Headlock cannot interpret ${formatKeyPath(path)}${detail ? ` (${detail})` : ''}.`;
  return present ? [{ path, message, suggestion }] : [];
}

function uninterpretedInPlan(plan: AssessmentPlan, path: KeyPath): KeyProblem[] {
  const methods = plan['evaluation-methods'];
  const known = plan['requirement-id'] === ALWAYS_REQUIREMENT ? SETTINGS_PARAMETER : RULE_PARAMETER;
  // With no method that Headlock can follow, the plan needs the others, required or not.
  const needed = methods.every(whyForeign) ? methods.map((method) => ({ ...method, required: true })) : methods;
  return [
    ...foreignMethods(needed, [...path, 'evaluation-methods']),
    ...(plan.parameters ?? []).flatMap(({ id }, index) =>
      refuse(id !== known, [...path, 'parameters', index], 'Remove it, and set the value in the rule.', quotedId(id)),
    ),
  ];
}

function foreignMethods(methods: readonly GemaraMethod[], path: KeyPath): KeyProblem[] {
  return methods.flatMap((method, index) => {
    const why = method.required && whyForeign(method);
    const suggestion = 'Headlock follows automated evaluations and gates, with no executor but itself.';
    return refuse(why, [...path, index], suggestion, `${quotedId(method.id)} ${why}`);
  });
}

function whyForeign({ mode, type, executor }: GemaraMethod): string | null {
  if (mode === 'Manual') return 'is Manual';
  if (type === 'Remediation') return 'is a Remediation';
  return executor && executor.id !== HEADLOCK.id ? `is run by ${quotedId(executor.id)}` : null;
}
