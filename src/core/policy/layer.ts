// Reads one file of a policy: the repository's own, or a base policy.
import * as z from 'zod';
import type { KeyProblem } from '../document/problems.ts';
import { validateAsync } from '../document/validate.ts';
import { readYaml, type YamlDocument } from '../document/yaml.ts';
import { nearestWord } from '../text/suggest.ts';
import { Parameters, substitute, undeclaredUses, type Values } from './parameters.ts';
import { PolicyFile } from './schema.ts';

export const MAX_POLICY_CHARACTERS = 256 * 1024;

const Declarations = z.object({ parameters: Parameters.default({}) });

export function readPolicyDocument(text: string, name: string): YamlDocument {
  const document = readYaml(text, name, MAX_POLICY_CHARACTERS);
  if (document.data !== null) return document;
  return document.reject([
    { path: [], message: 'The file is empty.', suggestion: 'Write "version: 1" and at least one rule.' },
  ]);
}

export function declaredParameters(document: YamlDocument): z.infer<typeof Parameters> {
  return document.as(Declarations).parameters;
}

/** Throws InvalidDocument, with every mistake located. */
export async function readLayer(document: YamlDocument, values: Values = new Map()): Promise<PolicyFile> {
  const undeclared = undeclaredUses(document.data, values).map((path) => ({
    path,
    message: 'This uses a parameter that has no value here.',
    suggestion:
      'Declare it under "parameters" in a base policy, and bind it in "with" where the base policy is extended.',
  }));
  if (undeclared.length > 0) return document.reject(undeclared);
  // Substituting also copies what YAML aliases share, which zod would take for a cycle.
  const validated = await validateAsync(PolicyFile, substitute(document.data, values));
  if ('findings' in validated) return document.reject(validated.findings);
  const findings = [
    ...emptiness(validated.value),
    ...waiversOfUnknownRules(validated.value),
    ...machineEditors(validated.value),
  ];
  return findings.length > 0 ? document.reject(findings) : validated.value;
}

function emptiness(file: PolicyFile): KeyProblem[] {
  if (file.rules.length + file.extends.length + file.requires.length > 0) return [];
  return [
    { path: ['rules'], message: 'The policy has no rules.', suggestion: 'Add one, such as: - { id: ci, checks: {} }' },
  ];
}

function machineEditors({ agents, 'gate-editors': editors }: PolicyFile): KeyProblem[] {
  return editors
    .filter((login) => login.endsWith('[bot]') || agents.some(({ account }) => account === login))
    .map((login) => ({
      path: ['gate-editors'],
      message: `${login} is an agent or a bot, and cannot edit the gate alone.`,
      suggestion: 'Name only people.',
    }));
}

function waiversOfUnknownRules({ rules, waivers }: PolicyFile): KeyProblem[] {
  const ids = rules.map(({ id }) => id);
  return waivers.flatMap((waiver, index) =>
    waiver.rules
      .filter((id) => !ids.includes(id))
      .map((id) => {
        const nearest = nearestWord(id, ids);
        return {
          path: ['waivers', index, 'rules'],
          message: `This file has no rule "${id}".`,
          suggestion: nearest
            ? `Did you mean "${nearest}"?`
            : "Name one of its rules. A base policy's rules cannot be waived.",
        };
      }),
  );
}
