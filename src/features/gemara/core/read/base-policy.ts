import * as z from 'zod';
import { type KeyProblem, InvalidDocument, type KeyPath } from '../../../../core/document/problems.ts';
import { documentOf, readYaml, type YamlDocument } from '../../../../core/document/yaml.ts';
import { MAX_POLICY_CHARACTERS } from '../../../../core/policy/layer.ts';
import { readGemara } from './artifact.ts';
import { ALWAYS_REQUIREMENT } from '../carried.ts';
import { PLANS, planFindings } from './plans.ts';
import type { ControlCatalog } from '../schemas/control-catalog.ts';
import type { AssessmentPlan } from '../schemas/policy.ts';
import { uninterpreted } from './uninterpreted.ts';

const Ids = z.union([z.array(z.string()), z.string().transform((id) => [id])]);
const Carried = z.looseObject({ satisfies: Ids.optional(), requires: Ids.optional(), rules: z.never().optional() });

interface Carrier {
  readonly path: KeyPath;
  readonly requirement: string;
  readonly content: z.infer<typeof Carried>;
}

/**
 * A Gemara Policy as a native one: each plan becomes the rule that it carries, or else an entry of `requires`.
 * Throws InvalidDocument for all that cannot be interpreted. Later findings are located in the Gemara file too.
 */
export function asNativePolicy(document: YamlDocument, catalogs: readonly ControlCatalog[]): YamlDocument {
  const policy = readGemara(document, 'Policy');
  const findings = [...uninterpreted(policy), ...planFindings(policy, catalogs)];
  if (findings.length > 0) return document.reject(findings);

  const plans = policy.adherence['assessment-plans'] ?? [];
  const carriers = plans.flatMap((plan, index) => carriersOf(plan, [...PLANS, index], document));
  const [settings, repeated] = carriers.filter(({ requirement }) => requirement === ALWAYS_REQUIREMENT);
  if (repeated)
    document.reject([{ path: repeated.path, message: 'The settings are given twice.', suggestion: 'Keep one.' }]);
  const rules = carriers.filter(({ requirement }) => requirement !== ALWAYS_REQUIREMENT);
  const open = plans
    .filter((plan) => !plan.parameters && plan['requirement-id'] !== ALWAYS_REQUIREMENT)
    .map((plan) => plan['requirement-id']);
  const data = {
    version: 1,
    ...settings?.content,
    requires: [...(settings?.content.requires ?? []), ...open],
    rules: rules.map(({ content, requirement }) => ({
      ...content,
      satisfies: [...new Set([requirement, ...(content.satisfies ?? [])])],
    })),
  };
  const locate = ({ path: [key, index], ...finding }: KeyProblem): KeyProblem => ({
    ...finding,
    path: (key === 'rules' ? rules[Number(index)] : settings)?.path ?? PLANS,
  });
  return documentOf(data, (later) => document.reject(later.map(locate)));
}

function carriersOf(plan: AssessmentPlan, planPath: KeyPath, document: YamlDocument): Carrier[] {
  return (plan.parameters ?? []).map(({ id, 'accepted-values': values = [] }, index) => {
    const path = [...planPath, 'parameters', index, 'accepted-values'];
    const content = values.length === 1 ? Carried.safeParse(jsonOf(values[0])).data : undefined;
    if (content) return { path, requirement: plan['requirement-id'], content };
    const suggestion = 'Write it as `headlock policy export` does.';
    return document.reject([{ path, message: `"${id}" needs one accepted value: a JSON object.`, suggestion }]);
  });
}

/** Read as a policy file is, so that the same limits hold and a repeated key is a mistake. */
function jsonOf(text = ''): unknown {
  try {
    return readYaml(text, '', MAX_POLICY_CHARACTERS).data;
  } catch (error) {
    if (error instanceof InvalidDocument) return null;
    throw error;
  }
}
