// Ties a Policy's assessment plans to the requirements of its catalogs. Gemara's own schemas check none of this.
import type { KeyProblem, KeyPath } from '../../../../core/document/problems.ts';
import { HeadlockError } from '../../../../core/errors.ts';
import { listOf } from '../../../../core/text/phrases.ts';
import { declaredIn, quotedId, repeatedIds } from './references.ts';
import { findRequirement, indexRequirements } from './requirement.ts';
import { type ControlCatalog, requirementsOf } from '../schemas/control-catalog.ts';
import type { GemaraPolicy } from '../schemas/policy.ts';

export const PLANS = ['adherence', 'assessment-plans'] as const;

type CatalogImport = NonNullable<GemaraPolicy['imports']['catalogs']>[number];

export function planFindings(policy: GemaraPolicy, catalogs: readonly ControlCatalog[]): KeyProblem[] {
  const plans = policy.adherence['assessment-plans'];
  if (!plans)
    return [
      {
        path: PLANS,
        message: 'The policy has no assessment plans.',
        suggestion: 'Add one for each requirement to enforce.',
      },
    ];
  const imports = policy.imports.catalogs ?? [];
  const findings = imports.flatMap((entry, index) =>
    importFindings(entry, ['imports', 'catalogs', index], policy, catalogs),
  );
  if (findings.length > 0) return findings;

  const imported = catalogs.filter(({ metadata }) => imports.some((entry) => entry['reference-id'] === metadata.id));
  const excluded = new Set(imports.flatMap(({ exclusions = [] }) => exclusions));
  const requirements = indexRequirements(imported);
  return [
    ...repeatedIds(plans, PLANS),
    ...plans.flatMap(({ 'requirement-id': id }, index): KeyProblem[] => {
      const at = (message: string, suggestion: string): KeyProblem[] => [
        { path: [...PLANS, index, 'requirement-id'], message, suggestion },
      ];
      try {
        const { control, requirement } = findRequirement(requirements, id);
        if (control.state === 'Retired' || requirement.state === 'Retired') {
          const successor = (requirement['replaced-by'] ?? control['replaced-by'])?.['entry-id'];
          return at(
            `The requirement ${quotedId(id)} is retired.`,
            successor ? `Use ${quotedId(successor)}.` : 'Leave it out.',
          );
        }
        if (!excluded.has(id) && !excluded.has(control.id)) return [];
        return at(`The requirement ${quotedId(id)} is both planned and excluded.`, 'Remove the plan or the exclusion.');
      } catch (error) {
        if (error instanceof HeadlockError) return at(error.message, error.next);
        throw error;
      }
    }),
  ];
}

function importFindings(
  { 'reference-id': id, exclusions = [] }: CatalogImport,
  path: KeyPath,
  { metadata }: GemaraPolicy,
  catalogs: readonly ControlCatalog[],
): KeyProblem[] {
  const at = (message: string, suggestion: string): KeyProblem[] => [
    { path: [...path, 'reference-id'], message, suggestion },
  ];
  const reference = metadata['mapping-references']?.find((each) => each.id === id);
  if (!reference) return at(`${quotedId(id)} is not declared in metadata.mapping-references.`, 'Declare it there.');
  const [catalog, ...others] = catalogs.filter((each) => each.metadata.id === id);
  if (!catalog) {
    const given = catalogs.length > 0 ? `, only ${listOf(catalogs.map((each) => quotedId(each.metadata.id)))}` : '';
    return at(
      `No catalog with the id ${quotedId(id)} comes with the policy${given}.`,
      'Add it with: headlock policy pin REPO PATH --catalog PATH',
    );
  }
  if (others.length > 0) return at(`Several catalogs have the id ${quotedId(id)}.`, 'Keep one of them.');
  const { version = reference.version } = catalog.metadata;
  if (version !== reference.version)
    return at(
      `The policy names version ${quotedId(reference.version)} of ${quotedId(id)}, but the catalog is ${quotedId(version)}.`,
      'Use the version that the policy names.',
    );
  const inherited = (['extends', 'imports'] as const).find((key) => catalog[key]?.length);
  if (inherited)
    return at(
      `Headlock cannot interpret "${inherited}" in the catalog ${quotedId(id)}.`,
      'Remove it there, and import each catalog in the policy.',
    );
  const check = declaredIn(
    `the catalog ${quotedId(id)}`,
    requirementsOf(catalog).flatMap(({ control, requirement }) => [control.id, requirement.id]),
  );
  return exclusions.flatMap((excluded, index) => check(excluded, [...path, 'exclusions', index]));
}
