import { stringify } from 'yaml';
import { sha256 } from '../../../../core/digest.ts';
import { nameOf, type PinnedText } from '../../../../core/policy/base-policies.ts';
import type { Pin } from '../../../../core/policy/schema.ts';
import { gateControl, type GemaraPublication, publish } from './publish.ts';

/** A valid native policy as it was written, before defaults and parameters are filled in. */
export interface WrittenPolicy {
  readonly extends?: readonly Pin[];
  readonly rules?: readonly { readonly id: string; readonly when?: object; readonly satisfies?: unknown }[];
}

const inline = (value: object): string =>
  stringify(value, { collectionStyle: 'flow', lineWidth: 0, aliasDuplicateObjects: false }).trim();

/** One control and one plan for each rule. The version is the file's digest, so the same file exports the same bytes. */
export function exportPolicy(
  source: PinnedText,
  { rules = [], ...settings }: WrittenPolicy,
  { id, owner }: { readonly id: string; readonly owner: string },
): GemaraPublication {
  const digest = sha256(source.text);
  const requirementOf = (rule: { readonly id: string }): string => `${id}/${rule.id}`;
  return publish({
    id,
    owner,
    version: digest.slice(0, 12),
    title: `Merge policy ${id}`,
    description: `What a pull request must meet before it merges, exported from ${source.name}.`,
    sources: [
      { id: 'source', title: source.name, version: `sha256:${digest}` },
      ...(settings.extends ?? []).map((basePolicy, index) => ({
        id: `floor-${index + 1}`,
        title: nameOf(basePolicy),
        version: basePolicy.commit,
        description: `A base policy whose rules apply too, with the digest sha256:${basePolicy.sha256}.`,
      })),
    ],
    applicability: [],
    groups: [],
    controls: rules.map((rule) => {
      const { id: title, when, satisfies: _, ...requirement } = rule;
      const subject = when ? `A pull request that matches ${inline(when)}` : 'Every pull request';
      return gateControl(requirementOf(rule), title, `${subject} MUST meet ${inline(requirement)}.`);
    }),
    planned: rules.map((rule) => ({ requirement: requirementOf(rule), rule })),
    settings,
  });
}
